"""Any text: masking ends, leaves nothing to find, and is not blinded by what stands before."""

from vault.model.secrets import find_secrets, mask_secrets

_TOKEN = "ghp" + "_" + "a1B2c3D4e5" * 3 + "f6G7h8"
_VALUE = "Xk29" + "vLq81zTr"
SEEDS = [
    text.format(_VALUE).encode()
    for text in (
        "curl -u a:{0} https://a:{0}@example.org/x?sig={0}&b=1; mysql -p{0}",
        'Server=a;Pwd={0};\n"pass": "{0}"\nexport API_KEY={0}\n<password>{0}</password>',
        "senha: {0}. パスワードは {0} です. WITH PASSWORD '{0}' [masked] Bearer {0}{0}",
        "-----BEGIN " + "PRIVATE KEY-----\n{0}\n-----END PRIVATE KEY-----",
    )
]


def run(data):
    text = data.decode(errors="replace")
    end = 0
    for finding in find_secrets(text):
        assert end <= finding.start < finding.end <= len(text)
        end = finding.end
    masked = mask_secrets(f"{text}\n{_TOKEN}")
    assert _TOKEN not in masked
    assert not find_secrets(masked)
