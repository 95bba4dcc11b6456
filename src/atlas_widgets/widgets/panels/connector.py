"""Connection form actions: test, connect, and store, unlock or delete an API key."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable

from ...errors import AtlasError, AuthError, ValidationError, log_failure
from ...models import credentials
from ...models.choice import MISPLACED_KEY_MESSAGE, ModelChoice
from ...models.credentials import Server
from ...models.hosted import HostedModel
from ...redaction import redact, register_secret
from ...runtime.conversation import Conversation
from ...storage.vault import Vault
from ..transport.error_messages import format_error_message
from ..transport.settings_protocol import Connect, Job, JobKind, KeyDetails, ServerName
lazy from .connection_check import check_connection


class Connector:
    def __init__(self, conversation: Conversation, on_connect: Callable[[ModelChoice, bool], None]) -> None:
        self.job: Job | None = None
        self._conversation = conversation
        self._on_connect = on_connect
        # The form clears a key once sent. Store it here, so that a test does not overwrite a working key.
        self._pending_keys: dict[Server, str] = {}

    def describe_key(self, server_name: ServerName) -> KeyDetails | None:
        with contextlib.suppress(ValidationError):  # the address may be partially typed
            choice = ModelChoice.from_fields(server_name["provider"], "any", server_name["address"])
            server, model = choice.server, self._conversation.model
            if not isinstance(model, HostedModel) or model.server != server:
                model = choice.build_model()
            return KeyDetails(
                address=server.address,
                source="entered" if server in self._pending_keys else model.key_source,
                isRemembered=Vault().holds(server),
            )
        return None

    def forget_key(self, server_name: ServerName) -> None:
        self._pending_keys.pop(Server.from_provider(server_name["provider"], server_name["address"]), None)
        Vault().forget(server_name["provider"], base_url=server_name["address"])

    def start_action(self, action: Connect) -> None:
        key, passphrase = action["atlasSecrets"]["key"].strip(), action["atlasSecrets"]["passphrase"]
        register_secret(key)
        requested_model = action["model"]
        choice = ModelChoice.from_fields(
            requested_model["provider"], requested_model["name"], requested_model["address"]
        )
        is_secret = redact(key) != key  # a placeholder such as "ollama" is not
        if is_secret and key in choice.name + choice.address:
            raise ValidationError(MISPLACED_KEY_MESSAGE)
        if key:
            self._pending_keys[choice.server] = credentials.validate_key(key)
        if action["type"] == "test_connection":
            self._start_job("test_connection", lambda: self._test_connection(choice))
        elif action["type"] == "unlock":
            self._start_job("unlock", lambda: self._unlock_key(choice, passphrase))
        else:
            self._start_job(
                "connect", lambda: self._connect_model(choice, passphrase if action["remember"] else None)
            )

    def _test_connection(self, choice: ModelChoice) -> str:
        model, key = (
            choice.build_model(current_model=self._conversation.model),
            self._pending_keys.get(choice.server),
        )
        if key is None and model.key_source == "missing":
            raise AuthError("Enter a key first.")
        try:
            check_connection(model.variant(model.name, api_key=key))
        except AuthError:
            if key and self._pending_keys.get(choice.server) == key:
                del self._pending_keys[choice.server]
            raise
        return f"{model.label} answered."

    def _connect_model(self, choice: ModelChoice, passphrase: str | None) -> str:
        server, model = choice.server, choice.build_model(current_model=self._conversation.model)
        pending_key, is_new = self._pending_keys.get(server), self._is_new_choice(choice)
        key = pending_key or credentials.get_key(server)
        if key is None and (passphrase is not None or model.key_source == "missing"):
            raise AuthError("Enter a key first.")
        if key and passphrase is not None:
            Vault().remember(server.provider, key, passphrase, base_url=server.address)
        elif pending_key:
            credentials.set_key(server.provider, pending_key, base_url=server.address)
        return self._switch_model(choice, is_new=is_new, has_new_key=pending_key is not None)

    def _unlock_key(self, choice: ModelChoice, passphrase: str) -> str:
        is_new = self._is_new_choice(choice)
        Vault().unlock(choice.provider, passphrase, base_url=choice.address)
        return self._switch_model(choice, is_new=is_new, has_new_key=True)

    def _is_new_choice(self, choice: ModelChoice) -> bool:
        """Call before setting the key, which can switch the chat to the provider's default model."""
        return choice != ModelChoice.from_model(self._conversation.model)

    def _switch_model(self, choice: ModelChoice, *, is_new: bool, has_new_key: bool) -> str:
        self._pending_keys.pop(choice.server, None)
        choice = dataclasses.replace(choice, needs_key=credentials.get_key(choice.server) is not None)
        model = choice.build_model(current_model=self._conversation.model)
        self._on_connect(choice, is_new)
        self._conversation.model = model.variant(model.name, api_key="") if has_new_key else model
        credentials.notify_watchers()
        return f"This chat uses {model.label}."

    def _start_job(self, kind: JobKind, operation: Callable[[], str]) -> None:
        """Run `operation` in a thread, since the kernel receives no messages while it handles an action."""
        job_number = self.job["number"] + 1 if self.job else 1
        running_job = Job(number=job_number, kind=kind, state="running", message="")

        def run_job() -> None:
            finished_job = running_job.copy()
            try:
                finished_job["state"], finished_job["message"] = "done", operation()
            except Exception as error:
                finished_job["state"], finished_job["message"] = "failed", format_error_message(error)
                if kind != "test_connection" or not isinstance(error, AtlasError):  # else the turn logged it
                    log_failure("Connecting a model", error)
            with self._conversation.session.log.lock:
                if self.job is running_job:
                    self._publish_job(finished_job)

        self._publish_job(running_job)
        threading.Thread(target=run_job, name="atlas-connect", daemon=True).start()

    def _publish_job(self, job: Job) -> None:
        with self._conversation.session.log.lock:
            self.job = job
            self._conversation.session.notify_changed()
