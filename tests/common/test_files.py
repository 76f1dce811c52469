import hashlib

import pytest

from faders.common.files import atomic_path, file_sha256, read_json, write_json
from faders.common.listing import MIDI_SUFFIXES, list_files


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "table.json"
    write_json(path, {"é": 1})
    with pytest.raises(OSError, match="full"), atomic_path(path) as temporary:
        temporary.write_text("{")
        raise OSError("the disk is full")
    assert read_json(path) == {"é": 1}
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_replaces_the_old_one_whole(tmp_path):
    folder = tmp_path / "new parent/model"
    for name in ("first", "second"):
        with atomic_path(folder) as temporary:
            temporary.mkdir()
            (temporary / name).touch()
    assert sorted(folder.parent.rglob("*")) == [folder, folder / "second"]


def test_checksum(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    assert file_sha256(tmp_path / "a") == hashlib.sha256(b"abc").hexdigest()


def test_listing_keeps_users_files_and_drops_clutter(tmp_path):
    wanted = [".38 Special/it's.MID", "a/b/é.kar", "z.midi"]
    for name in [*wanted, "._z.midi", "__MACOSX/y.mid", ".DS_Store", "README"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert list_files(tmp_path, MIDI_SUFFIXES) == [tmp_path / name for name in wanted]
