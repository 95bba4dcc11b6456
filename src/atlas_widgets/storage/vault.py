"""Encrypted API keys on this machine, one per file. docs/settings.md specifies the format."""

import contextlib
import hashlib
import json
import os
import unicodedata
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

lazy from cryptography.exceptions import InvalidTag
lazy from cryptography.hazmat.primitives.ciphers.aead import AESGCM
lazy from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from ..errors import AuthError, StorageError, ValidationError
from ..models import credentials
from ..models.credentials import Server
from ..redaction import register_secret
from ..utils.files import read_file, write_file
from .sqlite import get_atlas_home

FORMAT_VERSION = 1
MIN_PASSPHRASE_LENGTH = 8
_SCRYPT_COST = {"n": 2**17, "r": 8, "p": 1}
# Bounds the memory and time that a key file's scrypt parameters can demand.
_ALLOWED_SCRYPT_COST = frozendict({"n": [2**power for power in range(14, 19)], "r": [8], "p": [1, 2]})
_MAX_FILE_BYTES = 32_768
_READ_ERRORS = (StorageError, ValueError, LookupError, TypeError, RecursionError)


class Vault:
    """Encrypted keys under `folder`, by default ATLAS_HOME.

    A key is identified by `provider` and `base_url`, which defaults to the provider's standard address.
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self.path = get_atlas_home(folder) / "keys"

    def remember(self, provider: str, key: str, passphrase: str, *, base_url: str | None = None) -> None:
        """Save `key`, replacing any earlier key for its server, and set it for this process."""
        key, server = credentials.validate_key(key), Server.from_provider(provider, base_url)
        if len(_check_passphrase(passphrase)) < MIN_PASSPHRASE_LENGTH:
            raise ValidationError(f"The passphrase needs at least {MIN_PASSPHRASE_LENGTH} characters.")
        salt, nonce = os.urandom(16), os.urandom(12)
        ciphertext = _create_cipher(passphrase, salt, _SCRYPT_COST).encrypt(
            nonce, key.encode(), _build_associated_data(server)
        )
        parts = {"salt": salt, "nonce": nonce, "sealed": ciphertext}
        entry = {"format": FORMAT_VERSION, **server._asdict(), "scrypt": _SCRYPT_COST}
        entry |= {name: b64encode(part).decode() for name, part in parts.items()}
        self._write_key_file(self._get_key_path(server), json.dumps(entry, indent=2).encode())
        register_secret(passphrase)
        credentials.set_key(provider, key, base_url=server.address)

    def unlock(self, provider: str, passphrase: str, *, base_url: str | None = None) -> None:
        """Decrypt a saved key with `passphrase`, and set it for this process."""
        passphrase, server = _check_passphrase(passphrase), Server.from_provider(provider, base_url)
        if not self.holds(server):
            raise AuthError(f"No key is remembered for {provider} at {server.address}.")
        key = _decrypt_key(self._get_key_path(server), server, passphrase)
        if key is None:
            raise AuthError(
                "The key was not unlocked: the passphrase is wrong, or the file has been changed. "
                "Try again, or forget this key and enter it afresh."
            )
        register_secret(passphrase)
        credentials.set_key(provider, key, base_url=server.address)

    def forget(self, provider: str, *, base_url: str | None = None) -> None:
        """Unset a key in this process and delete its file. No passphrase is required."""
        server = Server.from_provider(provider, base_url)
        try:
            if self.holds(server):
                self._get_key_path(server).unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"{self._get_key_path(server)} was not deleted: {error.strerror}.") from error
        finally:
            credentials.forget_key(provider, base_url=server.address)

    def holds(self, server: Server) -> bool:
        return os.path.isfile(self._get_key_path(server))  # noqa: PTH113 (Path.is_file raises if access is denied)

    def servers(self) -> list[Server]:
        """Return the servers that have a saved key."""
        stored_servers = []
        with contextlib.suppress(OSError):
            for file in self.path.glob("*.json"):
                with contextlib.suppress(*_READ_ERRORS):
                    entry = json.loads(read_file(file, _MAX_FILE_BYTES))
                    if (
                        self._get_key_path(
                            server := Server.from_provider(entry["provider"], entry["address"])
                        )
                        == file
                    ):
                        stored_servers.append(server)
        return sorted(stored_servers)

    def _get_key_path(self, server: Server) -> Path:
        return self.path / f"{hashlib.sha256(' '.join(server).encode()).hexdigest()[:32]}.json"

    def _write_key_file(self, file: Path, data: bytes) -> None:
        try:
            for directory in (self.path.parent, self.path):
                directory.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_file(file, data)
        except (OSError, StorageError) as error:
            raise StorageError(
                f"The key was not remembered. {str(error).rstrip('.')}. "
                "Fix that, or keep the key for this kernel only."
            ) from error

    def __repr__(self) -> str:
        return f"<Vault at {self.path}>"


def _decrypt_key(file: Path, server: Server, passphrase: str) -> str | None:
    """Return the key, or `None` for every kind of failure, so that failures are indistinguishable."""
    try:
        entry = json.loads(read_file(file, _MAX_FILE_BYTES))
        cost = {name: entry["scrypt"][name] for name in _ALLOWED_SCRYPT_COST}
        if (entry["format"], entry["provider"], entry["address"]) != (FORMAT_VERSION, *server):
            return None
        if any(cost[name] not in allowed for name, allowed in _ALLOWED_SCRYPT_COST.items()):
            return None
        salt, nonce, ciphertext = (
            b64decode(entry[name], validate=True) for name in ("salt", "nonce", "sealed")
        )
        return str(
            _create_cipher(passphrase, salt, cost).decrypt(nonce, ciphertext, _build_associated_data(server)),
            "ascii",
        )
    except (InvalidTag, *_READ_ERRORS):
        return None


def _create_cipher(passphrase: str, salt: bytes, cost: dict[str, int]) -> Any:
    # Keyboards differ in how they compose accented letters.
    passphrase_bytes = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass")
    return AESGCM(Scrypt(salt, 32, **cost).derive(passphrase_bytes))


def _build_associated_data(server: Server) -> bytes:
    """Return the AES-GCM associated data, so that decryption fails if the file names another server."""
    return f"atlas-key {FORMAT_VERSION} {server.provider} {server.address}".encode()


def _check_passphrase(passphrase: object) -> str:
    if not isinstance(passphrase, str):
        raise ValidationError("The passphrase must be text.")
    return passphrase
