"""Talking to a model, within a budget. The SDK is imported only when a `Claude` is made.

with Claude(vault, "ask") as claude:
    prose = claude.write(system, prompt)
    answer = claude.run(system, prompt, tools).text
"""

from builder.claude.client import Claude, is_configured
from builder.claude.errors import BadReply, BudgetSpent, EndpointDown
from builder.claude.spend import spend_summary
from builder.claude.tools import Ending, Tool, ToolResult

__all__ = [
    "BadReply",
    "BudgetSpent",
    "Claude",
    "Ending",
    "EndpointDown",
    "Tool",
    "ToolResult",
    "is_configured",
    "spend_summary",
]
