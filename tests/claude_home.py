"""A made-up Claude Code home, under the throwaway HOME that every test has."""

import json
import re
from itertools import count
from pathlib import Path

_calls = count(1)


def project_folder(cwd, config=None):
    slug = re.sub("[^A-Za-z0-9]", "-", str(cwd))
    slug = slug if len(slug) <= 200 else f"{slug[:200]}-1x2y3z"
    return Path(config or Path.home() / ".claude") / "projects" / slug


class Transcript:
    """One session's file, or with `agent` a subagent's. Each method appends to it."""

    def __init__(self, cwd, session="s1", day="2026-12-01", agent=None, config=None):
        self.cwd, self.session, self.day = str(cwd), session, day
        name = f"{session}/subagents/agent-{agent}" if agent else session
        self.path = project_folder(cwd, config) / f"{name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def on(self, day):
        self.day = str(day)
        return self

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def line(self, role, content):
        entry = {"type": role, "sessionId": self.session, "cwd": self.cwd}
        entry["timestamp"] = self.day if "T" in self.day else f"{self.day}T10:00:00.000Z"
        entry["message"] = {"role": role, "content": content}
        return self.raw(json.dumps(entry).encode() + b"\n")

    def say(self, prompt="carry on"):
        return self.line("user", prompt)

    def ask(self, tool, **arguments):
        """A call with no result yet. Gives its id."""
        call = f"toolu_{next(_calls)}"
        self.line("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        return call

    def answer(self, call, content="done", **more):
        result = {"type": "tool_result", "tool_use_id": call, "content": content}
        return self.line("user", [result | more])

    def read(self, path, **result):
        return self.answer(self.ask("Read", file_path=str(path)), **result)

    def edit(self, path, tool="Edit"):
        return self.answer(self.ask(tool, file_path=str(path)))

    def shell(self, command, **result):
        return self.answer(self.ask("Bash", command=command), **result)

    def fork(self, session):
        """Another session that starts with a copy of this one."""
        other = Transcript(self.cwd, session, self.day)
        ids = (json.dumps({"sessionId": name})[1:-1].encode() for name in (self.session, session))
        return other.raw(self.path.read_bytes().replace(*ids))


class MemoryFolder:
    def __init__(self, root, path=None):
        self.path = Path(path or project_folder(root) / "memory")
        self.path.mkdir(parents=True, exist_ok=True)
        self.index = self.path / "MEMORY.md"

    def add(self, slug, fact=None, summary=None, type="project", modified="2026-06-01"):
        """A topic file and its index line. Gives the file."""
        fact = fact or f"the fact about {slug}"
        topic = self.path / f"{slug}.md"
        head = f"name: {slug}\ndescription: {json.dumps(fact)}\nmodified: {modified}\n"
        topic.write_bytes(f"---\n{head}metadata:\n  type: {type}\n---\n\n{fact}\n".encode())
        with self.index.open("ab") as file:
            file.write(f"- [{slug.title()}]({slug}.md) — {summary or fact}\n".encode())
        return topic

    def snapshot(self):
        paths = (path for path in self.path.rglob("*") if path.is_file())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}
