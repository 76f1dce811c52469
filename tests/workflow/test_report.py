"""The report in a real browser, opened from disk after being moved away from its run."""

import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.xdist_group("miniature")
DURATION = """source => new Promise((resolve, reject) => {
    const audio = new Audio(source);
    audio.onloadedmetadata = () => { resolve(audio.duration); audio.removeAttribute("src"); };
    audio.onerror = () => reject(new Error(source));
})"""


@pytest.fixture(scope="module")
def folder(finished, tmp_path_factory):
    return shutil.copytree(finished.results / "report", tmp_path_factory.mktemp("mail") / "report")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        options = ["--disable-quic", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=chromium, args=options)


@pytest.fixture
def page(browser, folder):
    """The open report. A console error or a request outside its folder fails the test."""
    page, faults = browser.new_page(offline=True), []
    local = (folder.as_uri(), "data:", "blob:")
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    page.goto((folder / "index.html").as_uri())
    yield page
    page.close()
    assert faults == []


def wait_until_heard(page, figure):
    audio = figure.locator("audio").element_handle()
    page.wait_for_function("audio => audio.currentTime > 0", arg=audio)


def test_it_opens_with_findings_and_their_scale(page):
    assert "Scale: demo" in page.inner_text(".lead")
    assert page.locator("h2").first.inner_text() == "Findings"
    assert page.locator("#findings li").count() >= 4


def test_every_figure_is_shown_and_every_link_and_sound_loads(page, finished):
    images = page.eval_on_selector_all("img", "all => all.map(i => [i.src, i.naturalWidth])")
    assert all(width > 0 for _, width in images)
    shown = {Path(unquote(source)).name for source, _ in images}
    assert {path.name for path in finished.results.glob("*/figures/*.png")} <= shown
    links = page.eval_on_selector_all("a[href]:not([href^='#'])", "all => all.map(a => a.href)")
    assert all(Path(unquote(urlsplit(link).path)).is_file() for link in links)
    sounds = page.eval_on_selector_all("audio[src]", "all => all.map(a => a.src)")
    assert sounds
    assert all(page.evaluate(DURATION, source) > 0 for source in sounds)


def test_file_names_stay_text(page):
    assert "=a b'; $(touch run) <script>_&.mid" in page.inner_text("#melody")
    assert page.locator("main script").count() == 0


@pytest.mark.parametrize("study", ["melody", "sound"])
def test_a_slider_steps_through_sounds(page, study):
    stepper = page.locator(f"#{study} .stepper").first
    label = stepper.locator("output").inner_text()
    source = stepper.locator("audio").get_attribute("src")
    stepper.locator("input").press("End")
    assert stepper.locator("output").inner_text() != label
    assert stepper.locator("audio").get_attribute("src") != source
    wait_until_heard(page, stepper)
    if study == "melody":
        assert stepper.locator("svg .note").count() > 0


def test_the_isomap_rotates_and_a_click_plays_a_sound(page):
    cloud = page.locator(".cloud").first
    cloud.scroll_into_view_if_needed()
    canvas = cloud.locator("canvas").first
    box = canvas.bounding_box()
    scene = "figure => figure.querySelector('.plot')._fullLayout.scene._scene"
    camera = f"figure => ({scene})(figure).getCamera().eye"
    before = cloud.evaluate(camera)
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 120, box["y"] + 40, steps=4)
    page.mouse.up()
    assert cloud.evaluate(camera) != before

    cloud.locator("select").select_option(index=1)
    x, y = cloud.evaluate(
        """figure => {
            const scene = figure.querySelector(".plot")._fullLayout.scene._scene;
            const { model, view, projection } = scene.glplot.cameraParams;
            const points = JSON.parse(figure.dataset.points);
            const place = [..."xyz"].map((axis, i) => points[axis][0] * scene.dataScale[i]);
            const seen = [model, view, projection].reduce(
                (point, matrix) => point.matrixTransform(new DOMMatrix([...matrix])),
                new DOMPoint(...place),
            );
            return [(1 + seen.x / seen.w) / 2, (1 - seen.y / seen.w) / 2];
        }"""
    )
    page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=2)
    hover = cloud.locator(".hovertext")
    assert "<script>" in hover.text_content()
    page.mouse.down()
    wait_until_heard(page, cloud)
    assert "<script>" in cloud.locator("output").inner_text()
