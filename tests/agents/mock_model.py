"""A model on loopback that answers each request from a script, and then says "done".

A step of the script is a tool call, or a list of calls for one reply. The model waits
for a call's `thought`, in seconds, before it sends it.
"""

import json
import time
from http.server import BaseHTTPRequestHandler, HTTPServer


def _events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _anthropic(request, calls, number):
    blocks = [
        (
            {"type": "tool_use", "id": f"toolu_{id_}", "name": call["name"], "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call["input"])},
        )
        for id_, call in calls.items()
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": request["model"], "usage": usage}
    events = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    ending = [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return _events(*events, *ending)


def _responses_item(id_, call):
    if isinstance(call["input"], str):
        return call | {"type": "custom_tool_call", "call_id": f"call_{id_}"}
    item = call | {"type": "function_call", "call_id": f"call_{id_}"}
    item["arguments"] = json.dumps(item.pop("input"))
    return item


def _responses(request, calls, number):
    content = [{"type": "output_text", "text": "done"}]
    done = {"type": "message", "role": "assistant", "id": f"m{number}", "content": content}
    items = [_responses_item(id_, call) for id_, call in calls.items()] or [done]
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return _events(
        {"type": "response.created", "response": {"id": f"r{number}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
    )


def _gemini(request, calls, number):
    parts = [{"functionCall": {"name": c["name"], "args": c["input"]}} for c in calls.values()]
    content = {"role": "model", "parts": parts or [{"text": "done"}]}
    candidate = {"content": content, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


def _chat(request, calls, number):
    tool_calls = [
        {"index": index, "id": f"t{id_}", "type": "function"}
        | {"function": {"name": call["name"], "arguments": json.dumps(call["input"])}}
        for index, (id_, call) in enumerate(calls.items())
    ]
    message = {"role": "assistant"} | ({"tool_calls": tool_calls} if calls else {"content": "done"})
    choice = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    reply = {"id": f"c{number}", "created": 1, "model": request["model"]}
    if not request.get("stream"):
        choice["message"] = message
        return json.dumps(reply | {"object": "chat.completion", "choices": [choice]})
    reply |= {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"


_DIALECTS = {
    "/v1/messages": _anthropic,
    "/v1/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/v1/chat/completions": _chat,
}


class MockModel(HTTPServer):
    """`on_turn` is given each request that offers tools, before the script answers it."""

    def __init__(self, port, script, on_turn):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = iter(script)
        self.on_turn = on_turn
        self.answered = 0


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialect = next((_DIALECTS[end] for end in _DIALECTS if path.endswith(end)), None)
        if not dialect:
            self.send_error(404)
            return
        step = None
        # Codex's newer models are offered their tools in the input.
        if request.get("tools") or "additional_tools" in json.dumps(request.get("input")):
            self.server.on_turn(request)  # the others ask for a title or a summary
            step = next(self.server.script, None)
        if isinstance(step, dict) and "thought" in step:
            time.sleep(step.pop("thought"))
        number = self.server.answered = self.server.answered + 1
        listed = step if isinstance(step, list) else [step] * bool(step)
        calls = {f"{number}_{index}": call for index, call in enumerate(listed)}
        body = dialect(request, calls, number).encode()
        self.send_response(200)
        streamed = not body.startswith(b"{")
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
