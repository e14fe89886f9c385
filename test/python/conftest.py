import json
from pathlib import Path

OWN_CASES = sorted((Path(__file__).parent.parent / "tools").glob("*cases.jsonl"))


def pytest_addoption(parser):
    parser.addoption("--cases", action="append", default=[], type=Path, help="also run the case files under a folder")


def pytest_generate_tests(metafunc):
    if "case" not in metafunc.fixturenames:
        return
    more = [file for folder in metafunc.config.getoption("cases") for file in sorted(folder.rglob("*.jsonl"))]
    cases = {}
    for file in OWN_CASES + more:
        for line in filter(str.strip, file.read_text(encoding="utf-8-sig").splitlines()):
            case = {key: value for key, value in json.loads(line).items() if value is not None}
            cases[f"{file.parent.name}/{file.stem}/{case['name']}"] = case
    metafunc.parametrize("case", cases.values(), ids=cases.keys())
