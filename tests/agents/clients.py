"""How each real client is pointed at the mock model, and what it calls its tools."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace

PORT = 8377  # free, since each client has a network of its own
_URL = f"http://127.0.0.1:{PORT}"


@dataclass(frozen=True)
class Client:
    program: str
    """A glob under node_modules."""
    arguments: str
    """The prompt follows them."""
    environment: dict[str, str]
    read: Callable
    edit: Callable
    shell: Callable
    mcp: Callable | None = None
    home: dict[str, str] = field(default_factory=dict)
    """Files of the home folder. REPO stands for the repository's path."""
    mcp_arguments: str = ""
    """Makes it wait for the server, and stands in for the user's approval of its tools."""


def _call(name, /, **arguments):
    return {"name": name, "input": arguments}


def _patch(path, old, new):
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
    return {"name": "apply_patch", "input": patch}


_CODEX_SETTINGS = f"""
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
projects."REPO".trust_level = "trusted"

[model_providers.mock]
name = "mock"
base_url = "{_URL}/v1"
wire_api = "responses"
env_key = "DUMMY_KEY"
"""
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False},
}

CLIENTS = {
    "claude": Client(
        program="@anthropic-ai/claude-code-linux-*/claude",
        arguments="--permission-mode acceptEdits "
        "--allowedTools Bash,PowerShell,Read,Edit,Agent,mcp__hardwon -p",
        environment={
            "ANTHROPIC_BASE_URL": _URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        },
        read=lambda path: _call("Read", file_path=path),
        edit=lambda path, old, new: _call("Edit", file_path=path, old_string=old, new_string=new),
        shell=lambda command: _call("Bash", command=command),
        mcp=lambda tool, **arguments: _call(f"mcp__hardwon__{tool}", **arguments),
    ),
    "codex": Client(
        program=".bin/codex",
        # The flag stands in for the approval that a person gives in /hooks.
        arguments="exec --dangerously-bypass-hook-trust -s workspace-write",
        mcp_arguments="-c mcp_servers.hardwon.required=true "
        "-c mcp_servers.hardwon.default_tools_approval_mode=approve",
        environment={"DUMMY_KEY": "dummy"},
        home={".codex/config.toml": _CODEX_SETTINGS},
        read=lambda path: _call("exec_command", cmd=f"cat '{path}'"),
        edit=_patch,
        shell=lambda command: _call("exec_command", cmd=command, yield_time_ms=30_000),
        mcp=lambda tool, **arguments: _call(tool, **arguments) | {"namespace": "mcp__hardwon"},
    ),
    "gemini": Client(
        program=".bin/gemini",
        arguments="-m gemini-2.5-flash --yolo -p",
        environment={
            "GOOGLE_GEMINI_BASE_URL": _URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        },
        home={".gemini/settings.json": json.dumps(_GEMINI_SETTINGS)},
        read=lambda path: _call("read_file", file_path=path),
        edit=lambda path, old, new: _call(
            "replace", file_path=path, old_string=old, new_string=new, instruction="reword"
        ),
        shell=lambda command: _call("run_shell_command", command=command),
        mcp=lambda tool, **arguments: _call(f"mcp_hardwon_{tool}", **arguments),
    ),
    "copilot": Client(
        program=".bin/copilot",
        arguments="--trust-folder --allow-all -p",
        environment={
            "COPILOT_PROVIDER_BASE_URL": f"{_URL}/v1",
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_AUTO_UPDATE": "false",
        },
        read=lambda path: _call("view", path=path),
        edit=lambda path, old, new: _call("edit", path=path, old_str=old, new_str=new),
        shell=lambda command: _call("bash", command=command, description="run it"),
        mcp=lambda tool, **arguments: _call(f"hardwon-{tool}", **arguments),
    ),
}

_OPENCODE_MODEL = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{_URL}/v1", "apiKey": "dummy"},
    "models": {"m": {}},
}
_OPENCODE_SETTINGS = {"model": "mock/m", "autoupdate": False, "provider": {"mock": _OPENCODE_MODEL}}


def _opencode(package, arguments, shell, key):
    return Client(
        program=f"{package}-linux-*64/bin/opencode",
        arguments=arguments,
        environment={
            "OPENCODE_CONFIG_CONTENT": json.dumps(_OPENCODE_SETTINGS),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",  # or version 1 waits a minute for the registry
        },
        read=lambda path: _call("read", **{key: path}),
        edit=lambda path, old, new: _call("edit", **{key: path}, oldString=old, newString=new),
        shell=lambda command: _call(shell, command=command, description="run it"),
    )


OPENCODE = {
    "opencode 1": _opencode("opencode", "run", "bash", "filePath"),
    "opencode 2": _opencode("@opencode/cli", "run --standalone", "shell", "path"),
}


def script(*calls):
    """One script of Codex's that makes `calls`, and passes over any that fails."""
    tried = (
        f"try {{ await tools.{c['name']}({json.dumps(c['input'])}) }} catch {{}}" for c in calls
    )
    return {"name": "exec", "input": "\n".join(tried)}


# With no model named, Codex takes its default, which calls every tool from a script.
CODEX_BY_DEFAULT = replace(
    CLIENTS["codex"], home={".codex/config.toml": _CODEX_SETTINGS.replace('model = "gpt-5.5"', "")}
)
