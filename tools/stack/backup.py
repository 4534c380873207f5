"""The commands of docs/deployment.md for a backup and a restore, so that tests run those."""

import re
import shlex

from stack.base import ROOT

PAGE = (ROOT / "docs/deployment.md").read_text()

# DUMP writes the backup, and LOAD reads it.
DUMP, LOAD = map(shlex.split, re.findall(r"^db (mysql[^<>\n]*)", PAGE, re.MULTILINE))
# The script that gives them the password, in the service "db".
(AS_ROOT,) = re.findall(r"^db\(\) { docker-compose exec -T db bash -c '(.*)'", PAGE, re.MULTILINE)
(STOPPED_SERVICES,) = map(str.split, re.findall(r"^docker-compose stop (.*)", PAGE, re.MULTILINE))
