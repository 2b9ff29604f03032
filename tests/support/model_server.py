"""A scripted model on loopback that speaks OpenAI's chat completions and responses, and Anthropic's messages.

with ModelServer("Hello there.", Reply(calls=[("get_time", {})]), Reply(status=429)) as server:
    ...  # use server.url; then read server.requests
"""

import json
import re
import select
import socket
import threading
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass, field

from tests.support.loopback import Exchange, LoopbackServer


@dataclass
class Reply:
    text: str | list[str] = ""  # a string is sent word by word; a list, chunk by chunk
    calls: list[tuple[str, dict | str]] = field(default_factory=list)
    reasoning: str = ""
    delay_s: float = 0  # before the first word, filled with keep-alive lines
    word_s: float = 0
    status: int = 200  # any other sends `text` as the error's message
    headers: dict[str, str] = field(default_factory=dict)
    end: str = "finish"  # or "early" (a tidy end with no finish reason), "drop", "hang", "error"
    usage: tuple[int, int] | None = (20, 5)

    @property
    def chunks(self):
        return re.findall(r"\s*\S+|\s+$", self.text) if isinstance(self.text, str) else self.text


@dataclass
class Request:
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict
    port: int  # the client's: the same port is the same connection
    abandoned: threading.Event = field(default_factory=threading.Event)

    @property
    def messages(self):
        return self.body["messages" if "messages" in self.body else "input"]


class ModelServer(LoopbackServer):
    """Each request takes the next step of `script`: a string, a Reply, or a function from the Request to either.

    The last step repeats.
    """

    def __init__(self, *script, models=("scripted",)):
        super().__init__(_Exchange)
        self.script = list(script or ["Hello there."])
        self.models = models
        self._connections = weakref.WeakSet()

    def kill(self):
        """As if its process had died: open connections end, and new ones are refused until `start`."""
        self.shutdown()
        self.socket.close()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def start(self):
        """Serve again after `kill`, at the same address."""
        self.socket = socket.create_server(self.server_address)
        self.__enter__()

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def reply_to(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        step = step(request) if callable(step) else step
        return Reply(step) if isinstance(step, str) else step


class _Exchange(Exchange):
    def do_GET(self):
        self._json(200, {"object": "list", "data": [{"id": name, "object": "model"} for name in self.server.models]})

    def do_POST(self):
        if len(content := self.rfile.read(length := int(self.headers["Content-Length"]))) < length:
            raise ConnectionError  # It was cancelled while it was being sent.
        body = json.loads(content)
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, self.client_address[1])
        dialects = {"/v1/chat/completions": _openai, "/v1/messages": _anthropic, "/v1/responses": _responses}
        dialect = dialects.get(self.path.partition("?")[0])
        reply = self.server.reply_to(request) if dialect else Reply("Not found", status=404)
        if reply.status != 200:
            error = {"type": "error", "error": {"type": "api_error", "message": reply.text}}
            return self._json(reply.status, error, reply.headers)
        try:
            self._stream(reply, dialect(reply, body))
        except ConnectionError:
            request.abandoned.set()
            self.close_connection = True

    def _stream(self, reply, events):
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"} | reply.headers)
        self._pause(reply.delay_s)
        for event in events:
            if event is WORD:
                self._pause(reply.word_s)
            elif event is not ENDING:
                self._chunk(event)
            elif reply.end == "hang":
                self._pause(3600)
            elif reply.end == "drop":
                raise ConnectionError
            elif reply.end == "error":
                error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
                self._chunk(f"event: error\ndata: {json.dumps(error)}\n\n")
                break
            elif reply.end == "early":
                break
        self._chunk("")

    def _pause(self, seconds):
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            if select.select([self.connection], [], [], min(left, 0.05))[0] or self.server.closing.is_set():
                raise ConnectionError
            self._chunk(": keep-alive\n\n")

    def _chunk(self, text):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(text.encode()), text.encode()))


WORD, ENDING = object(), object()


def _halves(arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return text[: len(text) // 2], text[len(text) // 2 :]


def _openai(reply, body):
    def chunk(**fields):
        head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
        return f"data: {json.dumps(head | fields)}\n\n"

    def delta(finish=None, **fields):
        return chunk(choices=[{"index": 0, "delta": fields, "finish_reason": finish}])

    yield delta(role="assistant", content="")
    if reply.reasoning:
        yield delta(reasoning_content=reply.reasoning)
    for text in reply.chunks:
        yield from (delta(content=text), WORD)
    for index, (name, arguments) in enumerate(reply.calls):
        function = {"name": name, "arguments": ""}
        yield delta(tool_calls=[{"index": index, "id": f"call_{index}", "type": "function", "function": function}])
        for half in _halves(arguments):
            yield delta(tool_calls=[{"index": index, "function": {"arguments": half}}])
    yield ENDING
    yield delta("tool_calls" if reply.calls else "stop")
    if reply.usage and body.get("stream_options", {}).get("include_usage"):
        sent, received = reply.usage
        yield chunk(choices=[], usage={"prompt_tokens": sent, "completion_tokens": received})
    yield "data: [DONE]\n\n"


def _anthropic(reply, body):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"

    sent, received = reply.usage or (0, 0)
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    yield event("message_start", message=message | {"usage": {"input_tokens": sent, "output_tokens": 1}})
    yield event("ping")
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for text in reply.chunks:
        yield from (event("content_block_delta", index=0, delta={"type": "text_delta", "text": text}), WORD)
    yield event("content_block_stop", index=0)
    for index, (name, arguments) in enumerate(reply.calls, 1):
        block = {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": {}}
        yield event("content_block_start", index=index, content_block=block)
        for half in _halves(arguments):
            yield event("content_block_delta", index=index, delta={"type": "input_json_delta", "partial_json": half})
        yield event("content_block_stop", index=index)
    yield ENDING
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
    yield event("message_delta", delta=stop, usage={"output_tokens": received})
    yield event("message_stop")


def _responses(reply, body):
    def event(kind, **fields):
        return f"event: response.{kind}\ndata: {json.dumps({'type': f'response.{kind}'} | fields)}\n\n"

    turn = len(body["input"])
    response = {"id": f"resp_{turn}", "object": "response", "model": body["model"]}
    yield event("created", response=response)
    items = []
    if reply.chunks:
        message = {"type": "message", "id": f"msg_{turn}", "role": "assistant", "content": []}
        yield event("output_item.added", output_index=0, item=message)
        for text in reply.chunks:
            yield event("output_text.delta", item_id=message["id"], output_index=0, content_index=0, delta=text)
            yield WORD
        items.append(message | {"content": [{"type": "output_text", "text": "".join(reply.chunks)}]})
    for index, (name, arguments) in enumerate(reply.calls):
        call = {"type": "function_call", "id": f"fc_{turn}_{index}", "call_id": f"call_{turn}_{index}", "name": name}
        items.append(call | {"arguments": "".join(_halves(arguments))})
    for index, item in enumerate(items):
        yield event("output_item.done", output_index=index, item=item)
    yield ENDING
    sent, received = reply.usage or (0, 0)
    usage = {"input_tokens": sent, "output_tokens": received, "total_tokens": sent + received}
    yield event("completed", response=response | {"status": "completed", "output": items, "usage": usage})
