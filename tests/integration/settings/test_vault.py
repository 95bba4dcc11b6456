import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support.paths import ROOT

from atlas_widgets.errors import AuthError, StorageError, ValidationError
from atlas_widgets.storage.vault import Vault

KEY, PASSPHRASE, BASE_URL = "vault-key-0123456789", "café au lait", "http://127.0.0.1:8000/v1"


@pytest.fixture
def vault(atlas_home):
    """A copy of a vault in format 1."""
    shutil.copytree(Path(__file__).with_name("vault-1"), atlas_home)
    return Vault()


def get_unlock_error(vault, passphrase, address=BASE_URL):
    with pytest.raises(AuthError) as caught:
        vault.unlock("custom", passphrase, base_url=address)
    return str(caught.value), caught.value.__cause__, caught.value.__context__


def test_format_1_opens_however_the_accent_and_the_address_are_typed(vault, key_cache):
    vault.unlock("custom", "cafe\u0301 au lait", base_url="HTTP://127.0.0.1:8000/v1/")
    assert key_cache == {("custom", BASE_URL): KEY}


def test_each_write_is_fresh_private_and_opens(key_cache, monkeypatch):
    vault, modes, entries, sync = Vault(), [], [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda handle: (modes.append(os.fstat(handle).st_mode), sync(handle)))
    for _ in range(2):
        vault.remember("gemini", KEY, PASSPHRASE)
        [file] = vault.path.iterdir()
        entries.append(json.loads(file.read_text()))
    assert all(entries[0][part] != entries[1][part] for part in ("salt", "nonce", "sealed"))
    assert [mode & 0o077 for mode in [*modes, file.stat().st_mode, vault.path.stat().st_mode]] == [0] * 4
    assert KEY not in file.read_text() + repr(vault)
    key_cache.clear()
    vault.unlock("gemini", PASSPHRASE)
    assert list(key_cache.values()) == [KEY]


@pytest.mark.parametrize(
    "change",
    [
        {"sealed": "A" * 48},
        {"sealed": "not base64"},
        {"nonce": ""},
        {"salt": 7},
        {"format": 2},
        {"address": "http://127.0.0.1:9000/v1"},
        {"scrypt": {"n": 2**14, "r": 8, "p": 1}},
        {"scrypt": {"n": 2**40, "r": 8, "p": 1}},
        {"scrypt": {"n": 2**17, "r": 8, "p": 10**9}},
        {"scrypt": None},
        "{",
        "[]",
    ],
    ids=str,
)
def test_a_changed_file_looks_like_a_wrong_passphrase(change, vault, key_cache):
    wrong_passphrase_error = get_unlock_error(vault, "some other words")
    [file] = vault.path.iterdir()
    file.write_text(change if isinstance(change, str) else json.dumps(json.loads(file.read_text()) | change))
    assert (get_unlock_error(vault, PASSPHRASE), key_cache) == (wrong_passphrase_error, {})


def test_a_file_that_is_moved_to_another_server_does_not_open(vault, key_cache):
    other_url = "http://127.0.0.1:9000/v1"
    [original] = vault.path.iterdir()
    vault.remember("custom", "another-key-0123", PASSPHRASE, base_url=other_url)
    [other] = set(vault.path.iterdir()) - {original}
    other.write_text(original.read_text().replace(BASE_URL, other_url))
    assert "file has been changed" in get_unlock_error(vault, PASSPHRASE, other_url)[0]


def test_forget_needs_no_passphrase(vault, key_cache):
    vault.unlock("custom", PASSPHRASE, base_url=BASE_URL)
    assert vault.servers() == [("custom", BASE_URL)]
    vault.forget("custom", base_url=BASE_URL)
    assert (key_cache, list(vault.path.iterdir())) == ({}, [])
    assert "No key is remembered" in get_unlock_error(vault, PASSPHRASE)[0]


@pytest.mark.parametrize(
    ("provider", "key", "passphrase"),
    [
        ("gemini", KEY, "short"),
        ("gemini", " ", PASSPHRASE),
        ("gemini", "a\nb", PASSPHRASE),
        ("custom", KEY, PASSPHRASE),
    ],
)
def test_bad_input_saves_nothing(provider, key, passphrase, key_cache, atlas_home):
    with pytest.raises(ValidationError):
        Vault().remember(provider, key, passphrase)
    assert (key_cache, atlas_home.exists()) == ({}, False)


def test_an_unwritable_home_is_a_storage_error(atlas_home):
    atlas_home.write_text("a file is in the way")
    with pytest.raises(StorageError, match="this kernel only"):
        Vault().remember("gemini", KEY, PASSPHRASE)
    assert Vault().servers() == []


def test_the_manuals_settings_file_works(panel, atlas_home):
    manual = (ROOT / "docs" / "settings.md").read_text()
    [settings] = re.findall(r"```json\n(.*?)```", manual, re.S)
    atlas_home.mkdir()
    (atlas_home / "settings.json").write_text(settings)
    panel_settings = panel().settings
    assert (panel_settings["problem"], panel_settings["theme"], panel_settings["need"]) == ("", "dark", "key")
