"""Approvals and credentials as rows and pages. The daemon never hands out a credential's value."""

import shlex
from decimal import Decimal

from textual.content import Content

from tui.display import ACCENT, CAUTION, GOOD, MUTED, ago, dotted, line, when
from tui.widgets.blocks import Block, barred, fields, gap, paragraph, section
from tui.widgets.charts import gauge
from tui.widgets.row_list import AnyRow, Look, Row
from vault.model.text import count_of
from vault.protocol.authority import ApprovalInfo, CredentialInfo, SpendInfo

_STATES = {
    "live": ("●", GOOD),
    "requested": ("◆", CAUTION),
}
_LOW_SHARE = 0.2


def approval_row(approval: ApprovalInfo) -> AnyRow:
    return Row(approval["id"], approval, _approval_look)


def credential_row(credential: CredentialInfo) -> AnyRow:
    return Row(f"credential {credential['name']}", credential, _credential_look)


def allowed_rows(
    approvals: list[ApprovalInfo], credentials: list[CredentialInfo], project: str | None
) -> list[AnyRow]:
    """Only what an agent could use this minute."""
    usable = [
        each
        for each in credentials
        if any(not use["expired"] and project in (None, use["project"]) for use in each["uses"])
    ]
    live = [each for each in approvals if each["state"] == "live"]
    return [*map(approval_row, live), *map(credential_row, usable)]


def authority_page(item: ApprovalInfo | CredentialInfo) -> list[Block]:
    return _approval_page(item) if "action" in item else _credential_page(item)


def _balance(approval: ApprovalInfo) -> str:
    parts = []
    if approval["limit"] is not None:
        parts.append(f"{approval['remaining']} of {approval['limit']} {approval['currency'] or ''}")
    if approval["uses"] is not None:
        parts.append(f"{approval['uses_left']} of {count_of(approval['uses'], 'use')}")
    return f"{', '.join(each.strip() for each in parts)} left" if parts else "no limit"


def _gauge(approval: ApprovalInfo, width: int) -> Content:
    shares = [1.0]
    if approval["limit"] is not None and (limit := Decimal(approval["limit"])):
        shares.append(float(Decimal(approval["remaining"] or 0) / limit))
    if approval["uses"]:
        shares.append((approval["uses_left"] or 0) / approval["uses"])
    style = MUTED if approval["state"] != "live" else GOOD if min(shares) > _LOW_SHARE else CAUTION
    return gauge(min(shares), width, style)


def _state(approval: ApprovalInfo) -> Content:
    mark, style = _STATES.get(approval["state"], ("×", MUTED))
    return line(f"{mark} {approval['state'].replace('_', ' ')}", style)


def _approval_look(approval: ApprovalInfo) -> Look:
    state = _state(approval)
    is_live = approval["state"] == "live"
    balance = line(_balance(approval), MUTED) + " " + _gauge(approval, 8)
    end = f"ends {ago(approval['expires_at'])}" if is_live and approval["expires_at"] else None
    return Look(
        state[:2] + line(approval["action"], "" if approval["state"] in _STATES else MUTED),
        balance if is_live else state[2:],
        dotted(approval["project"], approval["agent"] or "any agent", end),
    )


def _approval_page(approval: ApprovalInfo) -> list[Block]:
    spends = [
        (ago(each["at"]), dotted(line(_spent(each, approval)), each["agent"], each["request_id"]))
        for each in approval.get("spends", [])
    ]
    return [
        paragraph(approval["text"], "bold"),
        paragraph(_state(approval)),
        gap,
        lambda width: [_gauge(approval, min(width, 48))],
        paragraph(_balance(approval)),
        gap,
        fields(
            [
                ("Project", approval["project"]),
                ("Agent", approval["agent"] or "any in the project"),
                ("Expires", when(approval["expires_at"])),
            ]
        ),
        section("Spent", [fields(spends)] if spends else []),
    ]


def _spent(spend: SpendInfo, approval: ApprovalInfo) -> str:
    has_amount = spend["amount"] and Decimal(spend["amount"])
    return f"{spend['amount']} {approval['currency'] or ''}" if has_amount else "one use"


def _credential_look(credential: CredentialInfo) -> Look:
    live = [each for each in credential["uses"] if not each["expired"]]
    used = credential["last_used_at"]
    return Look(
        Content.styled("$ ", ACCENT) + line(credential["name"]),
        line(count_of(len(live), "allowed command"), MUTED),
        dotted("credential", f"last used {ago(used)}" if used else "never used"),
    )


def _credential_page(credential: CredentialInfo) -> list[Block]:
    uses: list[Block] = []
    for use in credential["uses"]:
        end = f"{'ended' if use['expired'] else 'ends'} {ago(use['expires_at'])}"
        uses.append(barred(paragraph(shlex.join(use["command"]))))
        uses.append(barred(paragraph(dotted(use["agent"], use["project"], f"${use['env']}", end))))
    return [
        paragraph(credential["name"], "bold"),
        paragraph("Its value is in the OS keyring. No screen and no agent is shown it.", MUTED),
        gap,
        fields(
            [
                ("Stored", when(credential["created_at"])),
                ("Last used", when(credential["last_used_at"]) or "never"),
            ]
        ),
        section("Allowed commands", uses or [paragraph("None, so no agent can use it.", MUTED)]),
    ]
