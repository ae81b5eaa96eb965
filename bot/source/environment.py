"""The variables that git and the build command are given."""

import os
import re

# Secrets, by the names that the bot, CI services and people give them; and what would point git at another repository.
_WITHHELD = re.compile(
    r"^(?:GITHUB|GH|ACTIONS|INPUT)_|^PG[A-Z]+$|TOKEN|SECRET|PASSW|CREDENTIAL|(?:^|_)KEY(?:_|$)|DATABASE_URL|POSTGRES"
    r"|^GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|NAMESPACE|PREFIX)$",
    re.IGNORECASE,
)
_GIT_SETTING = re.compile(r"GIT_CONFIG_KEY_\d+")  # The name of a setting. Git does not start with one missing.


def without_secrets() -> dict[str, str]:
    kept = {
        name: value for name, value in os.environ.items() if _GIT_SETTING.fullmatch(name) or not _WITHHELD.search(name)
    }
    return kept | {"GIT_TERMINAL_PROMPT": "0"}
