"""The page in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from lab.lab_support import namespace
from mctd.student.lab import figure
from mctd.student.lab.sections import SECTIONS


@pytest.fixture
def replay(page, default_lab):
    page.goto(default_lab.url)
    page.click("#replay summary")
    return page


def values(page, method):
    cells = page.locator(f".{method} [data-state] span").all_inner_texts()
    return pytest.approx([float(cell.replace("−", "-")) for cell in cells], abs=1e-3)


def test_it_asks_before_it_reveals_and_needs_no_network(page, default_lab):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(default_lab.url)
    for name in SECTIONS:
        expect(page.locator(f"#{name} .predict")).to_be_visible()
        expect(page.locator(f"#{name} .notice")).to_be_hidden()
        page.click(f"#{name} summary")
        expect(page.locator(f"#{name} .notice")).to_be_visible()
    assert page.locator("svg:visible").count() == 7
    assert (requests, errors) == ([default_lab.url], [])
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_td_moves_at_each_step_while_mc_waits(replay, default_lab):
    first = default_lab.sections["replay"]["episodes"][0]
    assert len(first) > 1
    replay.click("[name=step]")
    assert values(replay, "td") == (-0.1 * np.eye(13)[first[0][0]]).tolist()
    assert values(replay, "mc") == [0] * 13
    expect(replay.locator(".td .update")).to_contain_text("δ = −1.000")
    expect(replay.locator(".td .updated")).to_have_attribute("data-state", str(first[0][0]))
    replay.click("[name=back]")
    assert values(replay, "td") == [0] * 13


@pytest.mark.parametrize("alpha", [0.1, 0.5])
def test_the_grids_show_what_python_computes(replay, default_lab, alpha):
    episodes, solutions = default_lab.sections["replay"]["episodes"], namespace()
    for _ in range(5):
        replay.click("[name=skip]")
    replay.select_option("[name=alpha]", str(alpha))
    for method, function in (("mc", "mc_prediction"), ("td", "td0_prediction")):
        assert values(replay, method) == solutions[function](episodes[:5], 13, 0.9, alpha).tolist()


def test_play_runs_to_the_end_and_stops(replay):
    slider = replay.locator("[name=frame]")
    last = int(slider.get_attribute("max"))
    slider.fill(str(last - 2))
    replay.click("[name=play]")
    expect(slider).to_have_value(str(last))
    expect(replay.locator("[name=play]")).to_have_text("Play")
    replay.click("[name=restart]")
    assert values(replay, "mc") == [0] * 13


def test_a_notebooks_replay_plays_back_even_a_wrong_update(page):
    wrong = namespace(td0_update="V[transition[0]] = 7; V[0] = np.nan; return V")
    page.set_content(figure("replay", wrong, "zh", episodes=3).html)
    page.click("summary")
    frame = page.frame_locator("iframe")
    frame.get_by_text("下一步", exact=True).click()
    expect(frame.locator(".td .updated span")).to_have_text("7.000")
    expect(frame.locator(".td [data-state='0'] span")).to_have_text("NaN")
