"""Made-up secrets, and the lines of tool output that carry them."""

import base64
import json
import random
import string
import textwrap
import uuid
from collections.abc import Callable
from dataclasses import dataclass

ALNUM = string.ascii_letters + string.digits
URLSAFE = ALNUM + "-_"
HEX = "0123456789abcdef"
WORDS = "Summer Falcon Maple Thunder Orchid Rocket Winter Copper Harbor Tango Velvet Piano".split()

# Prefix, alphabet and length.
VENDORS = [
    ("ghp_", ALNUM, 36),
    ("gho_", ALNUM, 36),
    ("github_pat_11", ALNUM, 80),
    ("glpat-", URLSAFE, 20),
    ("AKIA", string.ascii_uppercase + "234567", 16),
    ("AIza", URLSAFE, 35),
    ("GOCSPX-", URLSAFE, 28),
    ("sk_live_", ALNUM, 24),
    ("rk_live_", ALNUM, 99),
    ("whsec_", ALNUM, 32),
    ("sk-proj-", URLSAFE, 156),
    ("sk-ant-api03-", URLSAFE, 95),
    ("sk-or-v1-", HEX, 64),
    ("xoxb-2847561930-5820174639201-", ALNUM, 24),
    ("npm_", ALNUM, 36),
    ("pypi-AgEIcHlwaS5vcmc", URLSAFE, 120),
    ("hf_", string.ascii_letters, 34),
    ("gsk_", ALNUM, 52),
    ("dop_v1_", HEX, 64),
    ("shpat_", HEX, 32),
    ("dapi", HEX, 32),
    ("lin_api_", ALNUM, 40),
    ("hvs.", URLSAFE, 95),
    ("dp.pt.", ALNUM, 43),
    ("pul-", HEX, 40),
    ("dckr_pat_", URLSAFE, 27),
    ("sq0atp-", URLSAFE, 22),
    ("5820174639:AA", URLSAFE, 33),
]

TOKEN_NAMES = """api_key access_token auth_token client_secret secret_key app_secret jwt_secret
    webhook_secret aws_secret_access_key encryption_key refresh_token datadog_api_key signing_key
    twilio_auth_token session_secret private_token""".split()
PASSWORD_NAMES = """password db_password smtp_password admin_pass mysql_pwd redis_password
    keystore_password ldap_bind_password passphrase""".split()

# <n> is the name in snake case, <N> in capitals, <c> in camel case, <k> with hyphens.
NAMED = [
    "<N>=<v>",
    'export <N>="<v>"',
    "declare -x <N>='<v>'",
    "./deploy/.env:14:<N>=<v>",
    "+<N>=<v>",
    "    12\t<N>=<v>\r",
    "\x1b[01;31m\x1b[K<N>\x1b[m\x1b[K=<v>",
    "      - <N>=<v>",
    "      <N>: <v>",
    "  <n>: <v>",
    '  <c>: "<v>"',
    '  "<c>": "<v>",',
    '{"level":"debug","body":"{\\"<n>\\":\\"<v>\\"}"}',
    "{'host': 'db1', '<n>': '<v>', 'port': 5432}",
    "<n> = <v>",
    "spring.datasource.<k>=<v>",
    '<N> = "<v>"',
    "const <c> = '<v>';",
    '<c> := "<v>"',
    '    <n>: str = "<v>"',
    "client = Client(region='eu', <n>='<v>')",
    "os.environ['<N>'] = '<v>'",
    "value = os.getenv('<N>', '<v>')",
    "define('<N>', '<v>');",
    "'<n>' => '<v>',",
    "<<c>><v></<c>>",
    '<add key="<c>" value="<v>" />',
    "        - name: <N>\n          value: <v>",
    '{"name": "<N>", "value": "<v>"}',
    "ENV <N> <v>",
    "root 4112 0.3 /usr/bin/agent --<k>=<v> --verbose",
    "+ ./release --<k> '<v>' --yes",
    "docker run -e <N>='<v>' -p 80:80 web",
    "$env:<N> = '<v>'",
    "time=10:42:07 level=info msg=connecting <n>=<v> retries=3",
    "Config(host=db1, <c>=<v>, timeout=30)",
]
TOKEN_CARRIERS = [
    "> Authorization: Bearer <v>",
    "curl -H 'X-Api-Key: <v>' https://api.acme.io/v1/items",
    "headers = {'Authorization': 'Token <v>'}",
    '10.0.0.7 "GET /v2/report?access_token=<v>&page=2 HTTP/1.1" 200',
    "Set-Cookie: sessionid=<v>; HttpOnly; Path=/",
    "//registry.acme.io/:_authToken=<v>",
    "origin\thttps://oauth2:<v>@git.acme.io/web.git (fetch)",
    "Your new API key is <v>",
]
PASSWORD_CARRIERS = [
    "DATABASE_URL=postgres://app:<v>@db.acme.io:5432/app",
    "could not connect to redis://:<v>@cache:6379/0",
    "mongodb+srv://etl:<v>@cluster0.acme.net/?retryWrites=true",
    "Server=db.acme.io;User Id=sa;Password=<v>;Encrypt=true",
    "jdbc:mysql://db1/shop?user=app&password=<v>",
    "app:<v>@tcp(db.acme.io:3306)/shop",
    "mysql -h db1 -u root -p'<v>' shop",
    "curl -u 'deploy:<v>' https://ci.acme.io/job",
    "sshpass -p '<v>' ssh admin@10.0.0.7",
    "CREATE USER app IDENTIFIED BY '<v>';",
    "ALTER ROLE app WITH PASSWORD '<v>';",
    "machine api.acme.io login deploy password <v>",
    "The temporary password is: <v>",
]
BARE = ["<v>", "error: invalid credentials '<v>'", '["ci", "<v>"]', "| prod | `<v>` |", "\\n<v>\\n"]


@dataclass
class Planted:
    family: str
    value: str  # It counts as found only if all of this is covered.
    text: str


def draw(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def carry(rng: random.Random, carriers: list[str], names: list[str], value: str) -> str:
    name = rng.choice(names)
    first, *rest = name.split("_")
    text = rng.choice(carriers).replace("<n>", name).replace("<N>", name.upper())
    text = text.replace("<c>", first + "".join(word.title() for word in rest))
    return text.replace("<k>", name.replace("_", "-")).replace("<v>", value)


def vendor_token(rng: random.Random) -> Planted:
    prefix, alphabet, length = rng.choice(VENDORS)
    value = prefix + draw(rng, alphabet, length)
    carriers = rng.choice([NAMED, TOKEN_CARRIERS, BARE])
    return Planted("vendor formats", value, carry(rng, carriers, ["value", *TOKEN_NAMES], value))


def plain_token(rng: random.Random) -> Planted:
    value = rng.choice(
        [
            draw(rng, HEX, rng.choice([32, 40, 64])),
            draw(rng, ALNUM, rng.randint(20, 48)),
            draw(rng, URLSAFE, 43),
            draw(rng, string.ascii_lowercase + string.digits, rng.randint(20, 40)),
            base64.b64encode(rng.randbytes(rng.choice([30, 32]))).decode(),
            str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
        ]
    )
    carriers = rng.choice([NAMED, NAMED, TOKEN_CARRIERS])
    return Planted("tokens with no prefix", value, carry(rng, carriers, TOKEN_NAMES, value))


def password(rng: random.Random) -> Planted:
    value = rng.choice(
        [
            draw(rng, ALNUM, rng.randint(10, 24)),
            draw(rng, ALNUM + "!@#$%^&*", rng.randint(10, 24)),
            f"{rng.choice(WORDS)}{rng.randint(10, 2030)}{rng.choice('!#$*')}",
            f"{rng.choice(WORDS)}-{rng.choice(WORDS)}-{rng.randint(10, 99)}",
        ]
    )
    carriers = rng.choice([NAMED, PASSWORD_CARRIERS])
    return Planted("passwords", value, carry(rng, carriers, PASSWORD_NAMES, value))


def signed_token(rng: random.Random) -> Planted:
    claims = json.dumps({"sub": draw(rng, HEX, 12), "exp": rng.randint(10**9, 2 * 10**9)})
    parts = [b'{"alg":"HS256","typ":"JWT"}', claims.encode(), rng.randbytes(32)]
    value = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    return Planted("JWTs", value, carry(rng, NAMED + TOKEN_CARRIERS + BARE, ["value"], value))


def private_key(rng: random.Random) -> Planted:
    label = rng.choice(["RSA ", "EC ", "OPENSSH ", ""]) + "PRIVATE KEY"
    body = textwrap.wrap(base64.b64encode(rng.randbytes(rng.choice([121, 1190]))).decode(), 64)
    lines = [f"-----BEGIN {label}-----", *body, f"-----END {label}-----"]
    pem = "\n".join(lines)
    if rng.random() < 0.2:
        encoded = base64.b64encode(pem.encode()).decode()
        return Planted("private keys", encoded, f"  tls.key: {encoded}")
    text = rng.choice(
        [
            pem,
            json.dumps({"private_key": pem}),
            textwrap.indent(pem, "    "),
            "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, 1)),
            "\n".join(f"certs/server.key:{line}" for line in lines),
            "\n".join(lines[:3]),
        ]
    )
    return Planted("private keys", body[1], text)


MAKERS: list[Callable[[random.Random], Planted]] = [
    *[vendor_token] * 7,
    *[plain_token] * 5,
    *[password] * 6,
    signed_token,
    private_key,
]


def make(rng: random.Random) -> Planted:
    return rng.choice(MAKERS)(rng)
