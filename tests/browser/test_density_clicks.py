"""Opening a plot by clicking the overview."""

from urllib.parse import parse_qs, urlsplit


def test_a_click_anywhere_in_a_panel_opens_its_pair_every_time(tab):
    tab.open("density")
    for _ in range(2):
        matrix = tab.page.locator(".js-plotly-plot").nth(1)
        box = matrix.locator(".nsewdrag").last.bounding_box()
        tab.page.mouse.move(box["x"] + 20, box["y"] + 20, steps=3)
        tab.page.get_by_text("Click to open").wait_for()
        tab.page.mouse.click(box["x"] + 20, box["y"] + 20)
        tab.page.get_by_text("3-D surface").wait_for()
        link = parse_qs(urlsplit(tab.settle().page.url).query)
        assert (link["density.x"], link["density.y"]) == (["2"], ["3"])
        tab.page.get_by_text("Overview", exact=True).click()
        tab.settle()
