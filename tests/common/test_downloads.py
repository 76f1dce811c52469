from hashlib import sha256

import pytest

from faders.common.downloads import Download, DownloadError, obtain

CONTENT = bytes(range(256)) * 100


@pytest.fixture
def download(server):
    server.files["a.wav"] = CONTENT
    return Download("a.wav", f"{server.url}/a.wav", sha256(CONTENT).hexdigest())


def test_a_cut_transfer_is_retried_and_a_whole_one_kept(server, download, tmp_path):
    server.cuts = 1
    for _ in range(2):
        obtain(download, tmp_path, copies=[], retries=1)
    assert (tmp_path / "a.wav").read_bytes() == CONTENT
    assert len(server.requests) == 2


def test_a_cut_is_noticed_without_a_checksum(server, download, tmp_path):
    server.cuts = 1
    with pytest.raises(DownloadError):
        obtain(Download("a.wav", download.url, ""), tmp_path, copies=[], retries=0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("served", [None, b"something else"])
def test_a_failure_names_the_file_and_the_remedy(server, download, tmp_path, served):
    server.files["a.wav"] = served
    with pytest.raises(DownloadError, match=r"(?s)a\.wav could not .* downloads\.copies"):
        obtain(download, tmp_path, copies=[], retries=0)
    assert not list(tmp_path.iterdir())


def test_a_user_s_copy_is_used_if_its_content_is_right(server, download, tmp_path):
    for folder, content in [("1 wrong", b"x"), ("2 right/deep", CONTENT)]:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.wav").write_bytes(content)
    obtain(download, tmp_path / "set", copies=sorted(tmp_path.iterdir()), retries=0)
    assert (tmp_path / "set/a.wav").read_bytes() == CONTENT
    assert not server.requests


def test_a_user_s_own_file_is_never_replaced(download, tmp_path):
    (tmp_path / "a.wav").write_bytes(b"mine")
    with pytest.raises(DownloadError, match="not the expected file"):
        obtain(download, tmp_path, copies=[], retries=0)
    assert (tmp_path / "a.wav").read_bytes() == b"mine"
