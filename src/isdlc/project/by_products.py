"""What tools leave behind, and nobody means to commit even where no ignore file says so."""

import re

_FOLDERS = (
    r"__pycache__|node_modules|\.venv|\.tox|\.nox|\.hypothesis|htmlcov|\.\w+_cache|[^/]+\.egg-info"
    r"|target/(?:debug|release|tmp|[\w-]*classes|surefire-reports|maven-status)"
)
_FILES = r"\.DS_Store|node_modules|\.venv|\.rustc_info\.json|CACHEDIR\.TAG|\.coverage(?:\.[^/]*)?"
_BY_PRODUCT = re.compile(rf"(?:^|/)(?:(?:{_FOLDERS})/|(?:{_FILES})$)|\.(?:pyc|swp)$|\.isdlc-tmp")


def is_by_product(path: str) -> bool:
    return bool(_BY_PRODUCT.search(path))
