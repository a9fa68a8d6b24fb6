"""The protocol side of the bridge, on the official SDK, for handshake and stateless clients."""

import logging
from contextlib import suppress
from functools import partial
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from memvault.system.folders import native_path
from vault import __version__
from vault.agents.mcp.bridge import Bridge, Cancellation
from vault.agents.mcp.prompts import PROMPTS
from vault.agents.mcp.tools import INSTRUCTIONS, TOOLS
from vault.agents.mcp.wire import Wire
from vault.model.errors import VaultError

_ROOTS_SECONDS = 3.0

log = logging.getLogger(__name__)
Context = ServerRequestContext[Any]


def serve(bridge: Bridge, *, is_double: bool = False) -> None:
    """Answer the client until it goes. Listing the tools never needs the daemon.

    With `is_double`, the client has another copy of this server, so this one offers nothing.
    """
    handlers = _Handlers(bridge, is_double)
    server = Server(
        "memvault",
        version=__version__,
        instructions=None if is_double else INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )
    server.add_notification_handler(
        "notifications/roots/list_changed", types.NotificationParams, handlers.roots_changed
    )

    async def run() -> None:
        wire = cast(anyio.AsyncFile[str], Wire())
        async with stdio_server(wire, wire) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


class _Handlers:
    def __init__(self, bridge: Bridge, is_double: bool) -> None:
        self._bridge = bridge
        self._is_double = is_double
        self._roots_are_known = False
        self._in_order = anyio.Lock(fast_acquire=True)

    async def list_tools(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        tools = [types.Tool.model_validate(tool.definition()) for tool in TOOLS.values()]
        return types.ListToolsResult(tools=[] if self._is_double else tools)

    async def list_prompts(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListPromptsResult:
        prompts = [types.Prompt.model_validate(p.definition(name)) for name, p in PROMPTS.items()]
        return types.ListPromptsResult(prompts=[] if self._is_double else prompts)

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        prompt = PROMPTS.get(params.name)
        if prompt is None:
            advice = f"There is no such prompt. Use {', '.join(PROMPTS)}."
            raise MCPError(types.INVALID_PARAMS, advice)
        if params.name in ("off", "on"):  # Only a person can ask for a prompt.
            self._bridge.switch(off=params.name == "off")
        text = types.TextContent(text=prompt.text((params.arguments or {}).get("topic", "")))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        # Calls run in the order sent, so a recall finds what the call before it saved.
        async with self._in_order:
            if question := await self._learn_roots(context, params):
                return question
            if params.name != "use_secret":
                return await self._pass_on(params)
        return await self._pass_on(params)  # Its command may run for minutes.

    async def _pass_on(self, params: types.CallToolRequestParams) -> types.CallToolResult:
        cancellation = Cancellation()
        call = partial(self._bridge.call, params.name, params.arguments or {}, cancellation)
        try:
            text = await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
        except anyio.get_cancelled_exc_class():
            cancellation.cancel()
            raise
        except VaultError as error:
            log.info("%.30r refused: %s", params.name, error.code)
            return _result(f"{error.code}: {error.message}", is_error=True)
        except Exception as error:
            # Only its type is logged: its message could hold a memory.
            log.error("%.30r failed: %s", params.name, type(error).__name__)
            advice = "Ask the user to run `memvault doctor`."
            return _result(f"unavailable: {type(error).__name__} in the bridge. {advice}", True)
        log.info("%.30r succeeded", params.name)
        return _result(text)

    async def roots_changed(self, context: Context, params: types.NotificationParams) -> None:
        self._roots_are_known = False

    async def _learn_roots(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """A stateless client takes no requests: it is asked in a result, and calls again."""
        capabilities = context.session.client_capabilities
        has_roots = capabilities is not None and capabilities.roots is not None
        if self._roots_are_known or self._bridge.has_fixed_project or not has_roots:
            return None
        answer: object = None
        if context.session.can_send_request:
            with suppress(MCPError, ValidationError), anyio.move_on_after(_ROOTS_SECONDS):
                request = types.ListRootsRequest()
                answer = await context.session.send_request(request, types.ListRootsResult)
        elif params.request_state is None:
            return types.InputRequiredResult(
                input_requests={"roots": types.ListRootsRequest()}, request_state="roots"
            )
        else:
            answer = (params.input_responses or {}).get("roots")
        if isinstance(answer, types.ListRootsResult):
            paths = (urlsplit(str(root.uri)).path for root in answer.roots)
            self._bridge.use_roots([native_path(unquote(path)) for path in paths])
        self._roots_are_known = True
        return None


def _result(text: str, is_error: bool = False) -> types.CallToolResult:
    # One text block and no structured form: clients disagree on which of the two a model gets.
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
