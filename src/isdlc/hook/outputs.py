"""The shapes of answer that the host understands."""

Output = dict[str, object]


def decide(decision: str, reason: str) -> Output:
    """Before a tool runs: "deny", or "ask" the person."""
    fields = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": f"isdlc: {reason}",
    }
    return {"hookSpecificOutput": fields}


def context(event_name: str, text: str) -> Output:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": f"isdlc: {text}"}}


def answer_directly(text: str) -> Output:
    """Shown to the person at once, with no model request. The model sees it later."""
    return {"continue": False, "stopReason": text}


def keep_going(reason: str) -> Output:
    return {"decision": "block", "reason": f"isdlc: {reason}"}
