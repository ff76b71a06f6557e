"""`python tools/install.py ENVIRONMENT ARGUMENT...` is a faster `pip install ARGUMENT...`.

It installs with uv, which does not read pip's configuration, so that is translated. pip installs
instead if a setting has no translation, if uv is not available, or if uv fails. This runs before
anything is installed, and so imports only the standard library.
"""

import ast
import os
import subprocess
import sys
from importlib.util import find_spec

UV_REQUIREMENT = "uv>=0.14.1"
PIP = [sys.executable, "-m", "pip"]
# The environment variables from which uv reads each of pip's settings. Unlike command-line options,
# they keep a password in a URL out of the process list.
UV_VARIABLES = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "find-links": ["UV_FIND_LINKS"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
    # These affect neither what is installed nor where it comes from.
    "break-system-packages": [],
    "cache-dir": [],
    "config-file": [],  # The listing includes that file's settings.
    "default-timeout": [],
    "disable-pip-version-check": [],
    "prefer-binary": [],
    "progress-bar": [],
    "require-virtualenv": [],
    "retries": [],
    "root-user-action": [],
    "timeout": [],
}
# pip separates the items of these settings by any whitespace.
UV_SEPARATORS = {"extra-index-url": " ", "find-links": ",", "trusted-host": " "}
UV_OPTIONS = [
    "--no-config",  # pip's configuration is the only one that applies.
    "--system-certs",  # As pip does, trust the operating system's certificates.
    "--index-strategy=unsafe-best-match",  # As pip does, take the best version on any index.
    "--only-binary=:all:",  # If a package has no wheel at all, uv fails and pip builds it.
]


def translate_pip_config(listing: str) -> dict[str, str]:
    """Convert the output of `pip config list` to environment variables for uv.

    Raises ValueError for a setting with no translation, and for one with two values, because the
    listing does not say which file takes precedence.
    """
    variables: dict[str, str] = {}
    for line in listing.splitlines():
        key, _, literal = line.partition("=")
        section, _, name = key.partition(".")
        if section not in {"global", "install", ":env:"}:
            continue
        if name not in UV_VARIABLES:
            raise ValueError(f"uv has no equivalent of pip's setting {name!r}")
        value = ast.literal_eval(literal)
        if name in UV_SEPARATORS:
            value = UV_SEPARATORS[name].join(value.split())
        for variable in UV_VARIABLES[name]:
            if variables.setdefault(variable, value) != value:
                raise ValueError(f"pip's setting {name!r} has more than one value")
    return variables


def ensure_pip() -> None:
    command = [sys.executable, "-m", "ensurepip", "--default-pip"]
    if find_spec("pip") is None and subprocess.run(command).returncode != 0:
        sys.exit("Cannot install pip. On Debian and Ubuntu, install the package python3-venv.")


def find_pip_command() -> list[str]:
    """A pip for this environment. A new one uses its base Python's, as ensurepip takes seconds."""
    if find_spec("pip") is None:
        base_python = os.path.realpath(sys.executable)
        if subprocess.run([base_python, "-c", "import pip"], capture_output=True).returncode == 0:
            return [base_python, "-m", "pip", f"--python={sys.executable}"]
    ensure_pip()
    return PIP


def install_with_uv(environment: str, arguments: list[str]) -> None:
    pip = find_pip_command()
    variables = translate_pip_config(subprocess.check_output([*pip, "config", "list"], text=True))
    if find_spec("uv") is None:
        subprocess.run([*pip, "install", "--only-binary=:all:", UV_REQUIREMENT], check=True)
    if pip != PIP:
        arguments = ["pip", *arguments]  # For `%pip install` in a notebook.
    command = [sys.executable, "-m", "uv", "pip", "install", f"--python={environment}"]
    subprocess.run([*command, *UV_OPTIONS, *arguments], env=os.environ | variables, check=True)


def main(environment: str, *arguments: str) -> int:
    environment = os.path.abspath(environment)  # uv takes a bare name for that of an interpreter.
    try:
        install_with_uv(environment, list(arguments))
        return 0
    except ValueError as error:
        reason = str(error)
    except subprocess.CalledProcessError:
        reason = "uv could not be installed, or failed"
    print(f"Installing with pip, which is slower: {reason}.", file=sys.stderr, flush=True)
    ensure_pip()
    command = [*PIP, f"--python={environment}", "install", "--prefer-binary", *arguments]
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
