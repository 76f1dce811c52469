import os
import shutil
import subprocess
import sys
import sysconfig
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pretty_midi
import pytest
import soundfile
from scipy.signal import lfilter

ROOT = Path(__file__).parents[1]
AWKWARD = "=a b'; $(touch run) <script>_&"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and known answers, which is not part of the project."""
    folder = ROOT / os.environ.get("FADERS_TEST_DATA", "../shared")
    if not (folder / "expected").is_dir():
        pytest.skip("no test data: set FADERS_TEST_DATA to the folder that holds expected/")
    return folder.resolve()


@pytest.fixture
def server():
    """An HTTP server on loopback for `files`; it cuts the first `cuts` transfers short."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(self.path)
            content = httpd.files.get(self.path[1:])
            if content is None:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            is_cut = len(httpd.requests) <= httpd.cuts
            self.wfile.write(content[: len(content) // 2] if is_cut else content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.requests, httpd.cuts = {}, [], 0
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture(scope="session")
def own_data(tmp_path_factory):
    """A user's `midi` and `sounds` folders, with awkward names and a bad file in each."""
    folder = tmp_path_factory.mktemp("own data")
    random = np.random.default_rng(0)
    (folder / "midi").mkdir()
    for number in range(120):
        _write_tune(folder / f"midi/{number}.mid", random)
    (folder / f"midi/{AWKWARD}.mid").write_text("not MIDI")
    for name, pole in [("wet brush", 0.8), ("2024", -0.5)]:
        place = folder / "sounds" / name
        place.mkdir(parents=True)
        for number in range(24):
            _write_scrape(place / f"{AWKWARD} {number}.wav", pole, random)
        (place / f"{AWKWARD}.wav").write_text("not audio")
    return folder


def _write_tune(path, random):
    ends = np.cumsum(random.choice([1, 2, 2, 4], 100)) * 0.125
    pitches = 66 + np.cumsum(random.integers(-3, 4, 100)).clip(-20, 15)
    piano = pretty_midi.Instrument(0)
    for start, end, pitch in zip([0, *ends], ends, pitches, strict=False):
        piano.notes.append(pretty_midi.Note(80, int(pitch), start, end))
    tune = pretty_midi.PrettyMIDI()
    tune.instruments.append(piano)
    tune.write(str(path))


def _write_scrape(path, pole, random):
    noise = lfilter([1], [1, -pole * random.uniform(0.3, 1.2)], random.normal(size=6600))
    tone = random.uniform(0, 3) * np.sin(np.arange(6600) * random.uniform(0.03, 0.2))
    soundfile.write(path, 0.04 * (noise + tone) * np.linspace(1, 0.3, 6600), 44100)


@pytest.fixture(scope="session")
def copy_checkout():
    """Copies what a clone would hold, and numba's caches, into a folder."""

    def copy(folder):
        for name in ("config", "envs", "slurm", "src", "workflow"):
            shutil.copytree(ROOT / name, folder / name)
        (folder / "resources").mkdir()
        for name in (
            "Snakefile",
            "README.md",
            "pyproject.toml",
            ".gitignore",
            "resources/downloads.csv",
        ):
            shutil.copy2(ROOT / name, folder / name)
        return folder

    return copy


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Installs a requirement in a new environment, and returns its folder.

    The environment borrows this one's other packages, but cannot see the checkout.
    """

    def installed(requirement):
        folder = tmp_path_factory.mktemp("environment")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        python = folder / "bin/python"
        options = [
            "--quiet",
            "--no-index",
            "--no-deps",
            "--no-build-isolation",
            "--ignore-installed",
        ]
        subprocess.run([python, "-m", "pip", "install", *options, requirement], check=True)
        launcher = Path(sys.executable).with_name("snakemake").read_text()
        (folder / "bin/snakemake").write_text(f"#!{python}\n{launcher}")
        (folder / "bin/snakemake").chmod(0o755)
        return folder

    return installed


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target=wheel",
        f"--directory={folder}",
    ]
    subprocess.run(command, cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))
