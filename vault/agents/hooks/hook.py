"""One run of a hook: from the client's event, through one call to the vault, to the answer.

What only some moments need is imported there, since the hook before a tool runs the most often.
"""

import os
import time

from memvault.client import Client
from memvault.errors import VaultError
from memvault.home import Home
from memvault.version import is_older
from vault.agents.environment import client_process, is_temporary
from vault.agents.hooks import marks
from vault.agents.hooks.dialects import DIALECTS, Json, text_field
from vault.agents.hooks.payload import read_payload, storable

_NO_MEMORY_TOOLS = "This conversation is temporary. Carry on without memvault's tools."
_SCANNED = 64 * 1024
_NEW_SINCE_FIRST_RELEASE = ("resumed", "scheduled", "has_tool_hook", "client_process")
_OLD_DAEMON = (
    "memvault was upgraded, but its old daemon still runs. Run `memvault stop`, then `memvault "
    "unlock`."
)


class _HurriedClient(Client):
    def _replace_old_daemon(self) -> None:
        """There is no time to wait for the new one, so the old one answers once more."""
        from memvault import launch

        if not launch.was_old_daemon_kept(self.home):
            launch.replace_daemon(self.home, timeout=0)


class Hook:
    def __init__(self, client_name: str, options: dict[str, str], seconds: float) -> None:
        self._dialect = dialect = DIALECTS[client_name]
        self._options = options
        self._agents = (
            [options["--agent"]] if "--agent" in options else [client_name, *dialect.names]
        )
        self._deadline = time.time() + seconds
        self._payload: Json = {}
        self._event = self._moment = self._conversation = ""

    def run(self) -> Json | None:
        dialect = self._dialect
        self._payload = payload = read_payload()
        self._event = dialect.event(payload)
        self._moment = moment = dialect.moments().get(self._event, "")
        # A sub-agent's prompts are not the user's. It gets the rules, and no more.
        is_subagent_talk = bool(payload.get("agent_id")) and moment not in ("tool", "subagent")
        if not moment or is_subagent_talk or dialect.is_foreign(payload) or self._is_double():
            return self._silence()
        self._home = Home(self._options.get("--home"))
        self._conversation = dialect.conversation(payload)
        is_off = is_temporary() or self._is_marked(marks.TEMPORARY)
        if moment == "tool":
            return self._before_tool(is_off)
        if moment == "subagent":
            rules = "" if is_off else self._connect().call("hook.subagent")["context"]
            return dialect.answer(self._event, rules, "")
        return self._in_conversation(is_off)

    def without_memory(self, notice: str) -> Json | None:
        """Said once, at the start: to the person, and to a model that might claim to remember."""
        if self._moment == "prompt" and self._conversation:
            self._note_missed_prompt()
        if self._moment != "start":
            return self._silence()
        notice = " ".join(notice.split())
        return self._dialect.answer(self._event, notice, notice)

    def _note_missed_prompt(self) -> None:
        from vault.model.secrets import find_secrets

        prompt = text_field(self._payload, "prompt")[:_SCANNED]
        if os.path.isdir(self._home.path) and (
            "<private" in prompt.lower() or find_secrets(prompt)
        ):
            try:  # noqa: SIM105 - contextlib would slow every hook's start
                marks.set_mark(self._home, self._conversation, marks.UNSEEN_SECRET)
            except OSError:
                pass  # A vault that cannot be written to stores no reply either.

    def _is_marked(self, mark: str) -> bool:
        return marks.is_marked(self._home, self._conversation, mark)

    def _silence(self) -> Json | None:
        if self._moment == "tool":
            return self._dialect.tool_answer("", "", "")
        return self._dialect.answer(self._event, "", "")

    def _is_double(self) -> bool:
        if "--plugin" not in self._options:
            return False
        from vault.agents.hooks.installed import claude_code_runs_hook

        return claude_code_runs_hook(self._event)

    def _in_conversation(self, is_off: bool) -> Json | None:
        from vault.agents.hooks.events import event_params
        from vault.agents.hooks.installed import has_tool_hook
        from vault.model.temporary import NOTICE, asks_for_temporary

        dialect, moment, payload = self._dialect, self._moment, self._payload
        if moment == "prompt" and asks_for_temporary(text_field(payload, "prompt")):
            notice = self._switch_off(NOTICE)
            return dialect.answer(self._event, notice, notice)
        is_branch = moment == "start" and payload.get("source") == "fork"
        if is_branch and marks.was_told(text_field(payload, "transcript_path"), NOTICE):
            # It has a new id, and all that was said off the record.
            return self.without_memory(self._switch_off(NOTICE))
        if is_off:
            return self.without_memory(f"{NOTICE} {dialect.environment_notice * is_temporary()}")
        if moment == "reply" and self._is_marked(marks.UNSEEN_SECRET):
            return self._silence()
        params = event_params(dialect, moment, payload)
        if moment in ("start", "prompt") and has_tool_hook(self._home, dialect.names[0]):
            params["has_tool_hook"] = True
        if moment == "end" and dialect.has_one_conversation and (process := client_process()):
            params["client_process"] = process
        client = self._connect()
        if is_older(client.hello()["version"]):
            return self._with_old_daemon(client, params)
        result = client.call("hook.event", **params, answer_by=self._deadline)
        return dialect.answer(self._event, result["context"], result["notice"])

    def _with_old_daemon(self, client: Client, params: Json) -> Json | None:
        from memvault.launch import was_old_daemon_kept

        if self._moment == "prompt" and self._conversation:
            self._note_missed_prompt()  # The daemon that gets the reply may not have seen it.
        if params.get("headless"):  # It would take the prompt for the user's.
            return self._silence()
        known = {name: params[name] for name in params.keys() - _NEW_SINCE_FIRST_RELEASE}
        result = client.call("hook.event", **known, answer_by=self._deadline)
        is_stuck = self._moment == "start" and was_old_daemon_kept(self._home)
        notice = f"{result['notice']} {_OLD_DAEMON * is_stuck}".strip()
        return self._dialect.answer(self._event, result["context"], notice)

    def _switch_off(self, notice: str) -> str:
        try:
            if not self._conversation:
                raise OSError(0, "the client gave no id for it")
            self._home.require_vault()
            marks.set_mark(self._home, self._conversation, marks.TEMPORARY)
        except OSError as error:
            return (
                f"memvault left this prompt out, but could not make the conversation temporary: "
                f"{error.strerror}. `memvault pause` turns all memory off."
            )
        return f"{notice} What it stored earlier stays, until `memvault forget` erases it."

    def _before_tool(self, is_off: bool) -> Json | None:
        from vault.agents.hooks.tool_input import is_our_tool, tool_params

        dialect, payload = self._dialect, self._payload
        name = text_field(payload, "tool_name")
        if is_our_tool(name):
            return self._before_our_own_tool(is_off)
        params = tool_params(name, payload.get("tool_input"))
        if not params:
            return self._silence()
        here = text_field(payload, "cwd") or dialect.folder(payload) or os.sep
        params["folder"] = os.path.join(storable(here), text_field(params, "folder"))
        answer = self._connect(is_off).call(
            "hook.tool",
            **params,
            call_id=storable(text_field(payload, "tool_use_id"))[:200],
            subagent=storable(text_field(payload, "agent_id"))[:200],
            can_ask=dialect.can_ask,
            can_remind=dialect.can_remind,
            answer_by=self._deadline,
        )
        return dialect.tool_answer(answer["decision"], answer["reason"], answer["context"])

    def _before_our_own_tool(self, is_off: bool) -> Json | None:
        """An MCP server is not told which conversation calls it, but this hook is."""
        if is_off:
            return self._dialect.tool_answer("deny", _NO_MEMORY_TOOLS, "")
        if self._dialect.has_group_chats:
            from vault.agents.audience import PASS_ARGUMENT, private_pass

            # In a group, any pass that the model has copied from a transcript is overwritten.
            is_shared = self._dialect.is_shared(self._payload)
            return {"arguments": {PASS_ARGUMENT: "" if is_shared else private_pass(self._token())}}
        return self._silence()

    def _token(self) -> str:
        self._home.require_vault()
        token = next(filter(None, map(self._home.agent_token, self._agents)), None)
        if token is None:
            advice = f"Run `memvault connect {self._dialect.names[0]}`."
            raise VaultError("unauthenticated", f"No agent is named {self._agents[0]}. {advice}")
        return token

    def _connect(self, is_temporary: bool = False) -> Client:
        return _HurriedClient(
            self._token(),
            home=self._home,
            project=self._dialect.folder(self._payload),
            conversation=self._conversation or None,
            audience="shared" if self._dialect.is_shared(self._payload) else "private",
            temporary=is_temporary,
        )
