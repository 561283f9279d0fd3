"""The whole app in Chromium. The fixtures fail any test in which a request leaves the machine."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.serving import serve
from gmm_ui.shell.navigation import TITLES

PICTURE = ".js-plotly-plot, .gmm canvas, .gmm .mosaic"


def test_an_upload_with_hostile_names_is_shown_on_every_page(tab, tmp_path, rng):
    names = ["![x](http://example.org/a.png)", "<img src=//example.org/b.png>", "www.example.org"]
    groups = np.repeat([0, 1], 80)
    table = pd.DataFrame(rng.normal(6 * groups[:, None], 1, (160, 3)).round(3), columns=names)
    table.assign(kind=np.take(names, groups)).to_csv(tmp_path / "mine.csv", index=False)
    tab.open("data").upload(tmp_path / "mine.csv")
    # The first rerun after an upload tells the uploader that its file was released.
    tab.page.get_by_text(re.compile("^Scales:")).click()
    expect(
        tab.page.get_by_test_id("stExpander").get_by_test_id("stSelectbox").first
    ).to_be_visible()
    for page in TITLES:
        tab.go_to(page)
        expect(tab.page.locator(PICTURE).first).to_be_visible()
        expect(tab.page.locator('a[href*="example.org"]')).to_have_count(0)
        assert re.fullmatch(rf"{tab.address}/{page}\?own=\w+", tab.page.url)
    expect(tab.go_to("Fit").page.get_by_text("chooses 2 components")).to_be_visible()
    expect(tab.page.locator(".xtitle").first).to_have_text(names[0])


@pytest.mark.parametrize("page", TITLES)
def test_a_deep_link_opens_on_a_cold_server_and_fits_a_projector(new_tab, spare_port, page):
    with serve(port=spare_port) as cold:
        tab = new_tab(cold.address).open(page)
        picture = tab.page.locator(PICTURE).first
        expect(picture).to_be_in_viewport(ratio=0.99)
        expect(
            tab.page.get_by_test_id("stTopNavSection").get_by_text("Learn").first
        ).to_be_visible()
        expect(tab.page.get_by_text("Page not found")).to_have_count(0)


def test_a_click_on_the_criteria_chart_picks_that_model(tab):
    tab.open("fit")
    best_family = tab.page.locator(".js-plotly-plot").nth(1).locator(".trace").nth(13)
    box = best_family.locator(".point").nth(2).bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    expect(tab.page.get_by_text("Shown: 3 components (VEE")).to_be_visible()


@pytest.mark.parametrize("page", TITLES)
def test_on_a_phone_a_page_opens_on_its_picture_and_is_no_wider(new_tab, page):
    tab = new_tab(viewport={"width": 390, "height": 800}).open(page)
    main = tab.page.get_by_test_id("stMain")
    assert main.evaluate("node => node.scrollWidth <= node.clientWidth")
    pictures = tab.page.locator(".js-plotly-plot, .gmm")
    assert min(picture.bounding_box()["y"] for picture in pictures.all()) < 500
