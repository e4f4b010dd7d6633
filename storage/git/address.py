"""A repository's address: a local path or a Git URL, which may hold a credential."""

import re
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

PROTOCOLS = ("file", "git", "http", "https", "ssh")
_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<user>.*)@)?(?P<host>[^/?#@]*)(?P<path>[^?#]*)(?P<rest>.*)")
# Git's rule for the short form of SSH: a colon before any slash.
_SHORT_SSH = re.compile(r"(?:[^/]*@)?(?P<host>[^/:@]{2,}):(?P<path>.*)")


def read_address(text: str) -> str:
    """The address as it is stored, with a local path made absolute."""
    text = text.strip()
    if not text or text.startswith("-") or not text.isprintable() or re.match(r"[\w+.-]+::", text):
        raise ValueError("that is not a Git address; give a path, or a URL such as https://host/team/repo.git")
    if url := _URL.fullmatch(text):
        if url["scheme"] not in PROTOCOLS:
            raise ValueError(f"the URL must start with one of {', '.join(PROTOCOLS)}")
        return text
    return text if _SHORT_SSH.fullmatch(text) else str(Path(text).expanduser().absolute())


def is_local(address: str) -> bool:
    return address.startswith("file://") or Path(address).is_absolute()


def shown(address: str) -> str:
    """The address without its user, password or query, any of which may be a token."""
    url = _URL.fullmatch(address)
    return f"{url['scheme']}://{url['host']}{url['path']}" if url and not is_local(address) else address


def redacted(text: str, address: str) -> str:
    """What Git or a server said, without anything that `shown` leaves out of the address."""
    if url := _URL.fullmatch(address):
        text = text.replace(address, shown(address))
        # Git cuts an unescaped password at any of these, and may then quote a piece as a host or port.
        parts = [*re.split(r"[:/@?#]", url["user"] or ""), url["rest"][1:]]
        for secret in sorted({*parts, *map(unquote, parts)} - {"", "git"}, key=len, reverse=True):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
    return re.sub(r"://[^/\s]*@", "://", text)


def host_and_path(address: str) -> tuple[str, str]:
    """Of the repository's website, as far as the address shows them. Both are empty for a local one."""
    found = _URL.fullmatch(address) or _SHORT_SSH.fullmatch(address)
    if not found or is_local(address):
        return "", ""
    host, path = found["host"].lower(), quote(found["path"].strip("/").removesuffix(".git"), safe="/%")
    if not address.startswith("http"):
        host = host.partition(":")[0].removeprefix("ssh.").removeprefix("altssh.")
    return host, path


def pull_request_link(address: str, source: str, target: str, title: str = "", body: str = "") -> str:
    """The page that opens a pull request, or nothing for a repository with no website.

    Bitbucket and Azure DevOps document no way to fill in a title or a body.
    """
    host, path = host_and_path(address)
    if not host:
        return ""
    if host == "dev.azure.com" and path.startswith("v3/"):
        path = "/_git/".join(path.removeprefix("v3/").rsplit("/", 1))
    site = f"{'http' if address.startswith('http:') else 'https'}://{host}/{path}"
    if "gitlab" in host:
        query = {"merge_request[source_branch]": source, "merge_request[target_branch]": target}
        query |= {"merge_request[title]": title, "merge_request[description]": body}
        return f"{site}/-/merge_requests/new?{_filled(query)}"
    if host == "bitbucket.org":
        return f"{site}/pull-requests/new?{urlencode({'source': source, 'dest': target})}"
    if "/_git/" in path:
        return f"{site}/pullrequestcreate?{urlencode({'sourceRef': source, 'targetRef': target})}"
    # GitHub's form, which Gitea and Forgejo share.
    return f"{site}/compare/{quote(target)}...{quote(source)}?{_filled({'expand': '1', 'title': title, 'body': body})}"


def _filled(fields: dict[str, str]) -> str:
    return urlencode({name: value for name, value in fields.items() if value})
