"""Ready-made requests, which clients offer as slash commands."""

from collections.abc import Mapping
from dataclasses import dataclass

from mcp import MCPError, types


@dataclass(frozen=True)
class Prompt:
    description: str
    arguments: Mapping[str, str]  # Each one's description. All are required.
    text: str  # With {argument} where each goes.


PROMPTS = {
    "tidy": Prompt(
        "Find what takes up the space in a folder, and sort its files.",
        {"folder": "The folder, such as ~/Downloads."},
        "Use Sayso's disk_audit on {folder} and tell me what takes up the space. Then sort that folder with "
        "organize_files, and tell me how to undo it. Trash nothing unless I ask.",
    ),
    "auto_mode": Prompt(
        "Have a coding agent work in an isolated copy until a judge accepts the change.",
        {"goal": "What is to be done."},
        "Call Sayso's auto_mode once, with this project's full path as working_dir and, if the project has tests, "
        "the command that runs them as verify_command. Do not make the change yourself. Afterwards tell me what it "
        "changed and cost, and how to approve it if it waits. The goal: {goal}",
    ),
}


async def list_prompts(_context: object, _params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[_offer(name, prompt) for name, prompt in PROMPTS.items()])


async def get_prompt(_context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    prompt, given = PROMPTS.get(params.name), params.arguments or {}
    if prompt is None:
        raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. The prompts are {', '.join(PROMPTS)}.")
    if missing := [name for name in prompt.arguments if not given.get(name)]:
        raise MCPError(types.INVALID_PARAMS, f"{params.name} needs {', '.join(missing)}.")
    message = types.PromptMessage(role="user", content=types.TextContent(text=prompt.text.format_map(given)))
    return types.GetPromptResult(description=prompt.description, messages=[message])


def _offer(name: str, prompt: Prompt) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=argument, description=about, required=True)
        for argument, about in prompt.arguments.items()
    ]
    return types.Prompt(name=name, description=prompt.description, arguments=arguments)
