import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.bench.secrets import DATA, LIMIT, false_alarms, misses
from vault.model.secret_patterns import PATTERNS
from vault.model.secrets import find_secrets, mask_secrets


def noise(length, alphabet="aB3xK9mQ7zR2"):
    return (alphabet * 20)[:length]


def pem(edge):
    return f"-----{edge} RSA PRIVATE " + "KEY-----"


HEX = "0a1b2c3d4e5f"
CARD = " ".join(["4111"] + ["1111"] * 3)
# kind, the text before the secret, the secret, the text after it
SAMPLES = [
    ("a private key", "", f"{pem('BEGIN')}\n{noise(64)}\n{noise(9)}\n{pem('END')}", " is mine"),
    ("a private key", "", f"{pem('BEGIN')}\n{noise(64)}\n{noise(64)}", "\nand so on"),
    ("a Discord bot token", 'bot.run("', f"M{noise(24)}.G{noise(5)}.{noise(38)}", '")'),
    ("an age private key", "", "AGE-SECRET-" + "KEY-1" + noise(58).upper(), ""),
    ("a GitHub token", "Use ", "ghp" + "_" + noise(36), " to push."),
    ("a GitHub token", "GH_TOKEN=", "github" + "_pat_" + noise(60), ""),
    ("a GitHub token", "令牌是", "ghp" + "_" + "a" * 36, "。"),
    ("a GitLab token", "", "glpat" + "-" + noise(20), ""),
    ("an Anthropic key", "(", "sk-" + "ant-api03-" + noise(80), ")"),
    ("an OpenAI-style key", "", "sk-" + "proj-" + noise(48), ""),
    ("an AWS access key", "", "AK" + "IA" + noise(16).upper(), ""),
    ("a Google key", "?key=", "AI" + "za" + noise(35), "&q=1"),
    ("a Google access token", "", "ya29" + "." + noise(60), "."),
    ("a Slack token", "", "xox" + "b-1234567890-" + noise(24), ""),
    ("a webhook address", "https://hooks.slack.com/services/", "T01/B02/" + noise(24), ""),
    ("a Stripe key", "", "sk_" + "live_" + noise(24), ""),
    ("a Hugging Face token", "", "hf" + "_" + noise(34), ""),
    ("an npm token", "", "npm" + "_" + noise(36), ""),
    ("a PyPI token", "", "pypi" + "-AgE" + noise(70), ""),
    ("a Docker token", "", "dckr" + "_pat_" + noise(27), ""),
    ("a SendGrid key", "", "SG" + "." + noise(22) + "." + noise(43), ""),
    ("a Twilio key", "", "SK" + noise(32, HEX), ""),
    ("a DigitalOcean token", "", "dop" + "_v1_" + noise(64, HEX), ""),
    ("a Shopify token", "", "shpat" + "_" + noise(32, HEX), ""),
    ("a Telegram bot token", "", "123456789" + ":AA" + noise(33), ""),
    ("a HashiCorp Vault token", "", "hvs" + "." + noise(40), ""),
    ("a Tailscale key", "", "tskey" + "-auth-" + noise(30), ""),
    ("an Atlassian token", "", "ATATT" + "3" + noise(60), ""),
    ("an API key", "", "gsk" + "_" + noise(52), ""),
    ("a JSON Web Token", "", ".".join(["ey" + "J" + noise(20)] * 2 + [noise(43)]), ""),
    ("an authorization header", "Authorization: Bearer ", noise(32), ""),
    ("an authorization header", "Authorization: Basic ", noise(22) + "==", ""),
    ("a password in a URL", "postgres://app:", "tulip", "@db.example/main"),
    ("a password in a URL", "redis://:", "p@ss" + noise(4), "@localhost"),
    ("a password", "My password is ", "hunter" + "2", "."),
    ("a password", "my password is ", "swordfish", ""),
    ("a password", "My password is ", "correct horse battery staple", "."),
    ("a password", "The password for the staging box is ", "Tr0ub4dor&3", " until May"),
    ("a password", 'the passphrase is "', "open the gate", '" for now'),
    ("a password", "DB_PASSWORD=", noise(9), "\nPORT=1"),
    ("a password", '{"password": "', "tulip", '"}'),
    ("a password", "mysql --password ", noise(9), " main"),
    ("a password", "curl -u deploy:", noise(9), " https://ci.example/job"),
    ("a password", "mysql -u root -p", noise(9), " main"),
    ("a password", "Server=db;Uid=sa;Pwd=", noise(9), ";Encrypt=yes"),
    ("a password", '{"user": "bo", "pass": "', "tulip", '"}'),
    ("a password", "CREATE ROLE app WITH PASSWORD '", "tulip", "';"),
    ("a password", "senha: ", "girassol" + "88", ""),
    ("a password", "パスワードは ", noise(9), " です"),
    ("a password", "パスワードは", noise(9), "です"),
    ("a password", "das Passwort für den Router ist ", "Birke" + "77!", ""),
    ("a password", "", "Maple" + "Drum41", " is the admin password"),
    ("a key or token", "AZURE_OPENAI_KEY=", noise(32, HEX), ""),
    ("a key or token", "SECRET_KEY = '", "django-insecure-" + "k#2(v!x@9" * 4, "'"),
    ("a key or token", "https://a.example/b?sv=2031-01-01&sig=", noise(30) + "%2B" + noise(9), ""),
    ("a key or token", "try ", "acme" + "_" + noise(32), " there"),
    ("a recovery code", "backup code: ", "k3j9" + "-x81q", ""),
    ("a PIN or card code", "My PIN is ", "4821", "."),
    ("a key or token", "aws_secret_access_key = ", noise(20) + "/" + noise(19), ""),
    ("a key or token", "The access token is ", noise(32, HEX), "."),
    ("a card number", "Pay with ", CARD, ", please"),
    ("a card number", "", CARD.replace(" ", ""), ""),
    ("a card number", "", "3782 " + "822463 " + "10005", ""),
]
ORDINARY = [
    "My account ID is 4471",
    "Tokens rotate every Friday",
    "my password is stored in the keychain",
    "My password is in 1Password.",
    "The password is wrong.",
    "The password is 12 characters long",
    "The password is too short",
    "Reset the password to continue",
    "Passwords are hashed with argon2id",
    "tests_pass: 142/142",
    "The design token for the footer is color-brand-muted-300",
    "The token for the footer is color-brand-muted-300",
    "The password is bcrypt.",
    "first pass: 120ms, second pass: parsing",
    "docker login --password-stdin -u ci",
    "mysql -u root -p main",
    "the password reset bug is PROJ-1432",
    "The codeword is plumtree",
    "Fixed in commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "The request id is 550e8400-e29b-41d4-a716-446655440000",
    "The cache key is user-profile-2031-04-09",
    "The token is refreshed automatically",
    "password = os.environ['DB_PASSWORD']",
    "password: str",
    "PASSWORD=${DB_PASSWORD}",
    "api_key = settings.openai_api_key",
    "API_KEY=<your key here>",
    "Connect to postgres://user:password@host/db",
    "See https://example.org:8443/a@b and ssh://git@example.org:22/repo",
    "The branch is sk-learn-upgrade-for-the-ranking-job",
    "Use bearer authentication/authorization",
    "It began at 1735115000000000 microseconds",
    "The number 4111 1111 1111 1112 fails its check digit",
    "Order number " + CARD.replace(" ", ""),
    "Ring +44 20 7946 0958",
    f"A key file starts with {pem('BEGIN')} on its first line",
]


def test_few_mistakes_on_a_set_written_without_sight_of_the_patterns():
    assert len(misses(DATA["secrets"])) <= LIMIT * len(DATA["secrets"])
    assert len(false_alarms(DATA["harmless"])) <= LIMIT * len(DATA["harmless"])


def test_every_pattern_has_a_sample():
    assert {pattern.kind for pattern in PATTERNS} == {sample[0] for sample in SAMPLES}


@pytest.mark.parametrize(("kind", "before", "secret", "after"), SAMPLES, ids=range(len(SAMPLES)))
def test_a_secret_is_named_and_only_it_is_masked(kind, before, secret, after):
    text = before + secret + after
    assert [finding.kind for finding in find_secrets(text)] == [kind]
    assert mask_secrets(text) == before + "[masked]" + after


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert find_secrets(text) == ()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([part for each in SAMPLES for part in each[1:]] + [" ", "\n"])))
def test_masked_text_has_no_findings(parts):
    assert find_secrets(mask_secrets("".join(parts))) == ()


def test_searching_beside_the_hints_finds_what_a_whole_scan_does():
    texts = [row["text"].replace("{}", "".join(row["value"])) for row in DATA["secrets"]]
    for text in texts + ["".join(sample[1:]) for sample in SAMPLES]:
        for pattern in PATTERNS:
            part = "secret" if "secret" in pattern.regex.groupindex else 0
            for match in filter(pattern.accepts, pattern.regex.finditer(text)):
                start, end = match.span(part)
                assert any(f.start <= start and end <= f.end for f in find_secrets(text)), text
