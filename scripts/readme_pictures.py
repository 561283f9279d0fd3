"""Retake the README's pictures from the running app: python -m scripts.readme_pictures."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.serving import Tab, launch_chromium, serve

FOLDER = Path(__file__).parent.parent / "docs" / "images"
STILLS = {"fit": "fit", "groups": "groups", "course": "learn?learn.chapter=likelihood"}


def film_em(tab: Tab) -> None:
    player = tab.open("em?scene=happy").page.locator(".gmm")
    last = player.evaluate("({ player }) => player.transport.last")
    frames = []
    for position in np.r_[np.arange(0, 10, 0.25), np.arange(10, last + 0.1, 0.5)]:
        player.evaluate("({ player }, position) => player.transport.jump(position)", position)
        frames.append(Image.open(io.BytesIO(player.screenshot())).convert("RGB"))
    # One palette for all frames, so that only what moves is stored again.
    palette = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames[::8]])).quantize(
        255, Image.Quantize.MEDIANCUT
    )
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [900, *[130] * (len(rest) - 1), 2_000]
    first.save(FOLDER / "em.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with serve() as server, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        film_em(Tab(browser, server.address, viewport={"width": 1180, "height": 760}))
        tab = Tab(browser, server.address, viewport={"width": 1366, "height": 680})
        for name, address in STILLS.items():
            tab.open(address).page.locator(".js-plotly-plot .point").first.wait_for(
                state="attached"
            )
            tab.settle().page.screenshot(path=FOLDER / f"{name}.png")


if __name__ == "__main__":
    main()
