"""Tools and services that do the same job, so that taking up one usually ends another.

"Switched to Zed" shares no word with "I use Neovim", and a small model does not know either name.
"""

from vault.model.patterns import pattern

# A name that is also an everyday word has a question mark, and counts only where a value stands.
_JOBS = """
    vim neovim nvim emacs vscode zed helix sublime intellij pycharm cursor?
    npm yarn pnpm bun
    pip poetry uv pipenv conda mamba pdm pixi
    bash zsh fish? nushell powershell
    ubuntu debian fedora arch nixos macos windows?
    colima orbstack podman
    iterm iterm2 kitty alacritty wezterm ghostty warp
    nvm fnm volta asdf mise pyenv
    make? just? taskfile bazel
    maven gradle
    webpack vite rollup esbuild parcel? turbopack rspack
    jest vitest mocha
    cypress playwright selenium puppeteer
    eslint biome oxlint
    flake8 pylint ruff
    mypy pyright
    postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cockroachdb
    redis valkey memcached dragonfly
    rabbitmq kafka sqs nats pubsub
    celery rq dramatiq arq sidekiq resque bullmq
    prisma drizzle typeorm sequelize knex kysely
    elasticsearch opensearch algolia meilisearch typesense solr pagefind
    redux zustand jotai mobx recoil
    moment? dayjs date-fns luxon
    requests? httpx aiohttp
    flask fastapi django litestar
    express? fastify hono koa
    hugo jekyll astro gatsby eleventy
    wkhtmltopdf weasyprint reportlab
    nginx caddy traefik haproxy
    terraform opentofu pulumi cloudformation
    heroku fly? render? railway netlify vercel cloudflare hetzner digitalocean linode
    aws gcp azure
    jenkins circleci circle? travis buildkite drone? actions?
    github gitlab bitbucket gitea codeberg
    mailgun postmark sendgrid ses resend? mandrill brevo
    twilio vonage messagebird
    stripe braintree adyen paddle mollie
    auth0 okta clerk keycloak cognito
    sentry rollbar bugsnag crashlytics glitchtip honeybadger
    datadog grafana newrelic honeycomb
    pagerduty opsgenie
    launchdarkly flagsmith unleash
    mixpanel amplitude posthog plausible? matomo
    mlflow wandb neptune
    airflow dagster prefect
    snowflake bigquery redshift databricks
    jira linear? asana trello clickup
    notion? confluence obsidian
    slack discord mattermost teams?
    1password bitwarden lastpass
"""
_ROWS = [row.split() for row in _JOBS.strip().splitlines()]
_RIVALS = {name.rstrip("?"): frozenset(n.rstrip("?") for n in row) for row in _ROWS for name in row}
_EVERYDAY = frozenset(name[:-1] for row in _ROWS for name in row if name.endswith("?"))
_SPELLINGS = {"nvim": "neovim", "postgresql": "postgres", "mongo": "mongodb", "circle": "circleci"}
_WORD = pattern(r"[a-z0-9-]+")
_AS_A_VALUE = pattern(
    r"\b(?:on|to|in|with|uses?|using|via|from|off|gh|github) ([a-z]+)(?= (?:now|for|and)\b|[,.]|$)"
)


def tools_in(folded: str) -> set[str]:
    named = set(_WORD.findall(folded)) - _EVERYDAY | set(_AS_A_VALUE.findall(folded))
    return {_SPELLINGS.get(name, name) for name in named if name in _RIVALS}


def rivals_of(tools: set[str]) -> set[str]:
    return {rival for tool in tools for rival in _RIVALS[tool] if rival != tool}
