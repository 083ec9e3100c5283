"""A model on loopback that answers from a script: one tool call a request, then "done"."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer


def _events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _anthropic(request, call, number):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "content": []}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return _events(
        {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    )


def _responses(request, call, number):
    if not call:
        content = [{"type": "output_text", "text": "done"}]
        item = {"type": "message", "role": "assistant", "id": f"m{number}", "content": content}
    elif isinstance(call["input"], str):
        item = call | {"type": "custom_tool_call", "call_id": f"call_{number}"}
    else:
        item = call | {"type": "function_call", "call_id": f"call_{number}"}
        item["arguments"] = json.dumps(item.pop("input"))
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return _events(
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
    )


def _gemini(request, call, number):
    part = {"text": "done"}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["input"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


def _chat(request, call, number):
    message = {"role": "assistant", "content": "done"}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        tool_call = {"index": 0, "id": f"t{number}", "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [tool_call]}
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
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
        call = None
        if request.get("tools"):  # the others ask for a title or a summary
            self.server.on_turn(request)
            call = next(self.server.script, None)
        self.server.answered += 1
        body = dialect(request, call, self.server.answered).encode()
        self.send_response(200)
        streamed = not body.startswith(b"{")
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
