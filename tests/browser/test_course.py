"""The front door and the course, as a learner meets them."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from gmm_ui.views.learn.course import CHAPTERS

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
PROJECTOR = {"viewport": {"width": 1366, "height": 625}}
PICTURE = ".js-plotly-plot, .gmm"

# Worked out by hand, or read off the picture, as each question asks.
ANSWERS = {
    "bayes": "2/3",
    "gaussian": "86",
    "mixture": "0.4",
    "posterior": "0.22",
    "prediction": "5.5",
    "sampling": "120",
    "likelihood": "16.6",
    "em": "0.11",
    "bound": "44.5",
    "traps": "1",
    "kmeans": "0,82",
    "kernels": "1",
    "choosing": "3",
    "bayesian": "3",
    "groups": "4",
    "latent": "not normal",
}


def answer(page, text):
    if text[0].isdigit():
        page.get_by_label("Your answer").fill(text)
        page.keyboard.press("Enter")
    else:
        page.get_by_role("radio", name=text, exact=True).press("Space")
        page.get_by_role("button", name="Check").press("Enter")


def test_every_chapter_opens_by_its_link_and_takes_its_answer_from_the_keyboard(new_tab):
    tab = new_tab(**PROJECTOR).open("learn")
    page = tab.page
    answer(page, "1/3")
    expect(page.get_by_text("Not yet.")).to_be_visible()
    for number, (key, chapter) in enumerate(CHAPTERS.items(), 1):
        page.locator(f'.contents a[href="?learn.chapter={key}"]').press("Enter")
        page.wait_for_url(f"**/learn?learn.chapter={key}")
        expect(page.get_by_role("heading", name=f"{number}. {chapter.title}")).to_be_visible()
        expect(page.locator(PICTURE).first).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".katex-error")).to_have_count(0)
        answer(page, ANSWERS[key])
        expect(page.locator(".contents .solved")).to_have_count(number)
    page.goto(f"{tab.address}/learn")
    expect(page.get_by_role("heading", name="16. The latent space")).to_be_visible()
    expect(page.locator(".contents .solved")).to_have_count(len(CHAPTERS))


def test_a_click_on_the_likelihood_surface_sets_the_start(tab):
    page = tab.open("learn?learn.chapter=likelihood").page
    target = page.locator(".scatterlayer .point").nth(18 * 34 + 30)
    target.wait_for(state="attached")
    tab.settle()
    target.hover(force=True)
    expect(page.get_by_text("Start at 30, 18")).to_be_visible()
    # Not the locator's click, which may scroll the chart away from under the pointer.
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_text("From 30 and 18, EM ends at 23.7 and 9.0")).to_be_visible()


def test_on_a_phone_the_picture_comes_first_and_a_tap_explains_a_term(new_tab):
    page = new_tab(**PHONE).open("learn?learn.chapter=groups").page
    expect(page.locator(PICTURE)).to_be_in_viewport(ratio=0.99)
    box = page.locator(".nsewdrag").bounding_box()
    touch, x, y = page.context.new_cdp_session(page), 200, box["y"] + box["height"] - 10
    page.evaluate("addEventListener('scrollend', () => (window.atRest = true), true)")
    for kind, rise in (("Start", 0), ("Move", 60), ("Move", 120), ("Move", 180), ("End", None)):
        points = [] if rise is None else [{"x": x, "y": y - rise}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 50")
    page.wait_for_function("window.atRest")  # a tap while the page glides only stops it

    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebarNavLink").get_by_text("Watch EM").tap()
    expect(page.get_by_test_id("stSidebarNavLink").first).not_to_be_in_viewport()
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport()
    term = page.locator(".term").first
    term.tap()
    assert "share the rows out" in term.evaluate("t => getComputedStyle(t, '::after').content")


def test_the_front_door_plays_by_itself_and_a_file_leads_to_its_groups(new_tab, tmp_path, rng):
    page = new_tab(**PROJECTOR).open("").page
    expect(page.locator(".gmm .caption")).to_contain_text("Step")
    expect(page.get_by_role("link", name="Start the course")).to_be_in_viewport()
    pd.DataFrame({"mass": rng.normal(np.repeat([20, 30], 80))}).to_csv(
        tmp_path / "m.csv", index=False
    )
    # The charts' library loads while the file is being chosen.
    with page.expect_request("**/PlotlyChart.*.js"), page.expect_file_chooser() as chooser:
        page.get_by_test_id("stMain").get_by_test_id("stFileUploaderDropzone").click()
    chooser.value.set_files(tmp_path / "m.csv")
    page.wait_for_url("**/groups*")
    expect(page.get_by_text("2 distinct groups")).to_be_visible()


def test_after_a_click_on_present_the_space_bar_plays_and_the_table_is_whole(new_tab):
    tab = new_tab(**PROJECTOR).open("learn?learn.chapter=em")
    page = tab.page
    page.get_by_role("button", name="Half a step on").click()
    expect(page.locator(".gmm .numbers tr").last).to_be_in_viewport(ratio=0.9)
    page.get_by_text("Present", exact=True).click()
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_visible()
    tab.settle().page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
