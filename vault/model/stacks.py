"""Which languages and tools a sentence is about, and which ones a project's files point to."""

import re
from collections.abc import Iterable
from fnmatch import translate

from vault.model.patterns import pattern

# For each stack: the words that name it, and the files that show it. Words that are also plain
# English ("go", "swift", "black") count only in a phrase or with a capital in mid-sentence.
_STACKS = {
    "python": (
        r"python\d?|pytest|pip|pipx|uv|poetry|ruff|mypy|pyright|django|flask|fastapi|pandas|polars"
        r"|pydantic|pathlib|f-strings?|pep ?8|venv|virtualenv|conda|numpy|sqlalchemy",
        "*.py *.ipynb pyproject.toml requirements*.txt setup.cfg Pipfile uv.lock",
    ),
    "javascript": (
        r"javascript|typescript|js|ts|tsx|jsx|nodejs|(?-i:(?<=\w )(?:Node|React))|npm|pnpm|npx|deno"
        r"|(?:in|for|use|with) (?:react|node|yarn|bun)|react (?:components?|hooks?|apps?)"
        r"|vue|svelte|nextjs|eslint|jest|vitest|vite|webpack|tailwind|redux",
        "*.js *.mjs *.jsx *.ts *.tsx *.vue *.svelte package.json tsconfig.json deno.json",
    ),
    "rust": (r"rust|cargo|clippy|rustfmt|tokio|serde|thiserror", "*.rs Cargo.toml"),
    "go": (
        r"golang|gofmt|golangci|goroutines?|(?-i:(?<=\w )Go)|(?:in|for|writing) go"
        r"|go (?:code|modules?|tests?|vet|projects?)",
        "*.go go.mod",
    ),
    "jvm": (
        r"java|kotlin|scala|gradle|maven|junit|lombok|spring boot",
        "*.java *.kt *.scala pom.xml build.gradle* build.sbt",
    ),
    "ruby": (r"(?:in|for|writing) (?:ruby|rails)|rspec|rubocop|minitest", "*.rb Gemfile"),
    "php": (r"php|laravel|symfony|phpunit", "*.php composer.json"),
    "dotnet": (r"c#|csharp|dotnet|nuget|xunit|linq", "*.cs *.csproj *.sln"),
    "c": (r"c\+\+|cpp|cmake|clang|gcc", "*.c *.cc *.cpp *.h *.hpp CMakeLists.txt"),
    "swift": (r"(?:in|for|writing) swift|swiftui|uikit|xcode", "*.swift *.xcodeproj"),
    "dart": (r"flutter|(?:in|for|writing) dart", "*.dart pubspec.yaml"),
    "elixir": (r"elixir|ecto|exunit", "*.ex *.exs"),
    "haskell": (r"haskell|cabal|ghc", "*.hs *.cabal"),
    "terraform": (r"terraform|opentofu", "*.tf"),
    "docker": (r"docker|dockerfiles?", "Dockerfile* *compose.y*ml Containerfile"),
    "kubernetes": (r"kubernetes|k8s|kubectl|helm charts?", "Chart.yaml kustomization.y*ml k8s"),
    "latex": (r"(?-i:LaTeX)|bibtex", "*.tex"),
}
_WORDS = pattern(
    r"\b(?=\w)(?:"
    + "|".join(f"(?P<{name}>{words})" for name, (words, _) in _STACKS.items())
    + r")(?!\w)",
    re.IGNORECASE,
)
_FILES = {
    name: pattern("|".join(map(translate, files.split()))) for name, (_, files) in _STACKS.items()
}
_FILE_NAME = pattern(r"\b[\w-]{1,60}\.[a-z]{1,6}\b")


def stacks_named(text: str) -> set[str]:
    """By their names, or by the names of their files."""
    named = {found.lastgroup for found in _WORDS.finditer(text) if found.lastgroup}
    files = _FILE_NAME.findall(text)
    return named | stacks_of_files(files) if files else named


def stacks_of_files(names: Iterable[str]) -> set[str]:
    names = set(names)
    return {stack for stack, files in _FILES.items() if any(map(files.match, names))}
