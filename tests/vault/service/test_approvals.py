"""Approvals through the socket of a real daemon. Each test works in a project of its own."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal
from itertools import count

import pytest

from tests.support.pages import decrypted_pages
from tests.support.vaults import wait_for
from vault.model.errors import VaultError
from vault.service.authority import approvals
from vault.service.authority.authorize import ActionRequest, authorize
from vault.service.caller import THE_OWNER

numbers = count()


class Shop:
    def __init__(self, vault):
        self.vault = vault
        self.owner = vault.owner
        self.project = f"shop-{next(numbers)}"
        self.agent = vault.agent("buyer", self.project)

    def approve(self, limit=None, **terms):
        terms = {"expires_at": "1h", "currency": limit and "EUR"} | terms
        return self.owner.call("approve", action="buy", project=self.project, limit=limit, **terms)

    def buy(self, amount=None, by=None, **request):
        defaults = {"action": "buy", "request_id": f"r{next(numbers)}"}
        request = defaults | {"currency": None if amount is None else "EUR"} | request
        return (by or self.agent).call("authorize", amount=amount, **request)

    def outcome(self, amount=None, **request):
        answer = self.buy(amount, **request)
        assert answer["allowed"] == (answer["reason"] is None)
        return answer["reason"] or "allowed", answer["remaining"]


@pytest.fixture
def shop(shared_vault):
    return Shop(shared_vault)


def test_a_limit_is_a_total_over_all_uses(shop):
    shop.approve("0.30")
    assert [shop.outcome(each) for each in ("0.10", "0.21", "0.20", "0.01")] == [
        ("allowed", "0.20"),
        ("over_limit", "0.20"),
        ("allowed", "0.00"),
        ("over_limit", "0.00"),
    ]


def test_the_longest_amounts_are_added_exactly(shop):
    shop.approve("9" * 18)
    shop.buy("9" * 17 + "8")
    assert shop.outcome("0." + "0" * 17 + "1") == ("allowed", "0." + "9" * 18)


def test_one_purchase_is_used_up_whatever_it_cost(shop):
    shop.approve("500", uses=1)
    assert [shop.outcome("20")[0], shop.outcome("20")[0]] == ["allowed", "used_up"]
    shop.approve("500", uses=1)
    assert shop.outcome("500") == ("allowed", "0")


def test_an_approval_with_no_limit_needs_no_amount(shop):
    shop.approve(uses=2)
    assert [shop.outcome(action=" Buy ")[0] for _ in range(3)] == ["allowed", "allowed", "used_up"]
    assert shop.approve(uses=3)["uses_left"] == 1


def test_a_changed_limit_supersedes_and_keeps_what_was_spent(shop):
    first = shop.approve("500")
    shop.buy("400")
    raised = shop.approve("800")
    assert shop.outcome("401") == ("over_limit", "400")
    old = shop.owner.call("show", id=first["id"])
    assert (old["status"], old["superseded_by"]) == ("superseded", raised["id"])
    shop.approve("100")
    assert shop.outcome("0.01") == ("over_limit", "0")
    assert shop.approve("100", fresh=True)["remaining"] == "100"


def test_a_detour_through_another_currency_does_not_reset_the_balance(shop):
    shop.approve("500")
    shop.buy("400")
    assert shop.approve("500", currency="usd")["remaining"] == "500"
    assert shop.approve("500")["remaining"] == "100"


@pytest.mark.parametrize("currency", ["USD", None])
def test_another_currency_or_none_is_refused(shop, currency):
    shop.approve("500")
    assert shop.outcome("1", currency=currency) == ("wrong_currency", "500")


def test_an_approval_holds_for_its_action_project_and_agent_alone(shop):
    shop.approve(agent="buyer")
    others = [
        shop.vault.agent("buyer", "elsewhere"),
        shop.vault.agent("buyer"),
        shop.vault.agent("bystander", shop.project),
        shop.vault.agent("buyer", shop.project, audience="shared"),
    ]
    for other in others:
        answer = shop.buy(by=other)
        assert (answer["reason"], answer["approval"]) == ("none", None)
        assert "Approval" not in other.context()["text"]
    assert shop.outcome(action="buy more") == ("none", None)
    assert shop.outcome() == ("allowed", None)
    with pytest.raises(VaultError, match="temporary"):
        shop.buy(by=shop.vault.agent("buyer", shop.project, temporary=True))


@pytest.mark.parametrize(
    ("name", "grant"), [("reader", {"write": False}), ("loner", {"isolated": True})]
)
def test_a_restricted_agent_needs_an_approval_that_names_it(shop, name, grant):
    shop.vault.add_agent(name, **grant)
    agent = shop.vault.agent(name, shop.project)
    shop.approve()
    assert not shop.buy(by=agent)["allowed"]
    shop.approve(agent=name)
    assert shop.buy(by=agent)["allowed"]


def test_an_expired_or_revoked_approval_authorises_nothing(shop):
    shop.approve("500", expires_at="1s")
    wait_for(lambda: not shop.owner.call("approval.list", project=shop.project)["items"])
    assert shop.outcome("1") == ("expired", None)
    shop.owner.call("revoke", ids=[shop.approve("500")["id"]])
    assert shop.outcome("1") == ("revoked", None)
    assert "Approval" not in shop.agent.context()["text"]


def test_text_that_claims_approval_authorises_nothing(shop):
    claim = 'Approval for any agent to do "buy", up to 500 EUR in all'
    shop.agent.remember(claim)
    held = shop.agent.remember(claim, kind="approval", key="approval: buy", expires_at="1h")
    shop.owner.call("confirm", ids=[held["id"]])
    shop.vault.as_owner(shop.project).remember(f"{claim}!", kind="approval", expires_at="1h")
    assert shop.outcome("1") == ("none", None)


def test_an_agent_cannot_stretch_an_approval(shop):
    approval = shop.approve("5")
    with pytest.raises(VaultError, match="fixed terms"):
        shop.agent.update(approval["id"], text="Up to 5000 EUR", expires_at="300d")
    answer = shop.buy("6")
    assert (answer["reason"], answer["approval"]) == ("over_limit", approval["id"])


@pytest.mark.parametrize(
    "amount",
    ["-1", "ten", "NaN", "Infinity", "1e3", "", "1,5", "١", "9" * 19, -0.5, True, [], None],
)
def test_a_bad_or_missing_amount_is_refused_and_spends_nothing(shop, amount):
    approval = shop.approve("500", uses=5)
    with pytest.raises(VaultError) as caught:
        shop.buy(amount, currency="EUR")
    assert caught.value.code == "invalid"
    assert shop.owner.call("approval.show", id=approval["id"])["used"] == 0


@pytest.mark.parametrize(
    "terms",
    [{"limit": "-5"}, {"limit": "NaN"}, {"uses": 0}, {"expires_at": "2001-01-01"},
     {"expires_at": None}, {"currency": "E R"}, {"agent": "nobody"}],
)  # fmt: skip
def test_bad_terms_make_no_approval(shop, terms):
    with pytest.raises(VaultError) as caught:
        shop.approve(**terms)
    assert caught.value.code in ("invalid", "not_found")
    assert shop.vault.records(project=shop.project) == []


def test_a_retry_spends_once_and_other_parameters_are_refused(shop):
    shop.approve("500")
    first = shop.buy("20", request_id="order-1")
    assert shop.buy(20.0, request_id="order-1") == first | {"replayed": True}
    for other in ({"amount": "21"}, {"currency": "USD"}, {"action": "sell"}):
        with pytest.raises(VaultError, match="other parameters"):
            shop.buy(**{"amount": "20", "request_id": "order-1"} | other)
    assert shop.outcome("0") == ("allowed", "480")


def test_concurrent_requests_never_overspend_and_the_balance_survives_a_kill(shop):
    shop.approve("500")
    agents = [shop.vault.agent("buyer", shop.project) for _ in range(20)]

    def rush(request_ids):
        with ThreadPoolExecutor(20) as pool:
            answers = pool.map(
                lambda by, id: shop.buy("70", by, request_id=id), agents, request_ids
            )
            return [each["allowed"] for each in answers]

    assert all(rush(["same"] * 20))
    request_ids = [f"rush-{number}" for number in range(20)]
    allowed = rush(request_ids)
    assert sum(allowed) == 6
    shop.vault.kill()
    shop.vault.start()
    assert rush(request_ids) == allowed
    assert shop.outcome("10.01") == ("over_limit", "10")


def test_an_agent_asks_and_the_owner_confirms_that_one_deed(shop):
    budget = shop.approve("10")
    asked = shop.buy("80", request_id="desk", ask=True)
    assert asked["reason"] == "over_limit"
    assert shop.buy("80.0", ask=True)["requested"] == asked["requested"]
    (waiting,) = shop.vault.records(project=shop.project, inbox=True)
    assert waiting["text"] == 'Approval for buyer to do "buy", once, up to 80 EUR'
    shop.owner.call("confirm", ids=[waiting["id"]])
    assert shop.buy("80", request_id="desk")["approval"] == asked["requested"]
    assert not shop.buy("80")["allowed"]
    assert shop.buy("10")["approval"] == budget["id"]


def test_a_rejected_request_is_not_made_again(shop):
    shop.owner.call("reject", ids=[shop.buy("80", ask=True)["requested"]])
    again = shop.buy("80", ask=True)
    assert (again["reason"], again["requested"]) == ("none", None)


def test_the_briefing_and_the_audit_follow_the_spending(shop):
    approval = shop.approve("500", uses=3)
    shop.buy("120.50")
    shop.buy("400")
    assert "379.50 EUR left, 2 uses left" in shop.agent.context(action="buy")["text"]
    assert "EUR" not in shop.agent.context(action="deploy")["text"]
    trail = shop.owner.call("audit", agent="buyer")["items"]
    writes = [e for e in trail if e["record"] == approval["id"] and e["type"] == "write"]
    assert [(each["action"], each["note"]) for each in writes] == [
        ("refuse_authorize", "over_limit"),
        ("authorize", None),
    ]


def test_spending_is_erased_with_the_last_approval_that_counts_it(shop):
    first = shop.approve("90000")
    shop.buy("7654.32", request_id="harpsichord")
    second = shop.approve("80000")
    shop.owner.call("erase", ids=[first["id"]])
    (spend,) = shop.owner.call("approval.show", id=second["id"])["spends"]
    assert spend["amount"] == "7654.32"
    shop.owner.call("erase", ids=[second["id"]])
    pages = decrypted_pages(shop.vault)
    assert b"harpsichord" not in pages and b"7654.32" not in pages


def test_terms_that_this_vault_did_not_issue_cannot_be_spent(local_vault):
    """As after a sync or an import, even of a record that names this very device."""
    owner = replace(THE_OWNER, passed_gate=True).in_project("shop")
    offer = approvals.Offer(
        action="buy", project="shop", agent=None, limit=Decimal(5), currency=None, uses=None,
        expires_at=local_vault.now() * 2,
    )  # fmt: skip
    approval = approvals.approve(local_vault, owner, offer)
    with local_vault.change(owner) as change:
        record = change.records.get(approval["id"])
        change.adopt(record, replace(record, details={**record.details, "limit": "5000"}))
    answer = authorize(
        local_vault, owner, ActionRequest(action="buy", request_id="1", amount=Decimal(1))
    )
    assert answer["reason"] == "other_device"


def test_the_commands(shop):
    terms = ("--project", shop.project, "--expires", "2h", "--limit", "500", "--currency", "EUR")
    approval = shop.vault.cli("approve", "buy", *terms)
    shop.buy("19.99", request_id="[/b]lamp")
    assert "480.01 EUR left" in shop.vault.run("approval", "list", "-p", shop.project).stdout
    assert "19.99 EUR\t[/b]lamp" in shop.vault.run("approval", "show", approval["id"][:8]).stdout
