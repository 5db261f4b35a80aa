"""Usage: abi.py record|check RECORDS HEADERS LIBRARY... Records the libraries' ABI with libabigail, or checks it.

The API promises that functions, constants and fields at the end of some structs may be added. libabigail's own rule for
appended fields also hides other changes to the same struct, so they are cut off here before it compares."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree


def describe(library: Path, headers: Path) -> str:
    text = subprocess.run(["abidw", "--headers-dir", headers, "--drop-private-types", "--exported-interfaces-only",
                           "--drop-undefined-syms", "--no-architecture", "--no-corpus-path", "--no-comp-dir-path",
                           "--no-elf-needed", "--no-show-locs", "--no-parameter-names", "--type-id-style", "hash",
                           library], stdout=subprocess.PIPE, text=True, check=True).stdout
    if "<function-decl" not in text:
        sys.exit(f"{library} has no debug information; build it with -g")
    return text


def header_code(headers: Path) -> str:
    return re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in sorted(headers.glob("*.h"))), flags=re.DOTALL)


def constants(code: str) -> list[str]:
    """Enumerators of unnamed types are compiled into callers, but are in no function's signature."""
    return sorted(" ".join(found.split()) for found in re.findall(r"\bQS_\w+\s*=[^,}]+", code))


def may_grow(name: str, code: str) -> bool:
    """It starts with its size; or else the library returns pointers to it, and nothing holds one by value."""
    if re.search(rf"struct {name} {{\s*uint32_t size\b", code):
        return True
    returned = re.search(rf"QS_API const {name} \*\w+\(", code)
    return bool(returned) and not re.search(rf"(?<!struct )\b{name} \w", code)


def cut_appended_fields(current: ElementTree.Element, recorded: ElementTree.Element, code: str) -> None:
    sizes = {struct.get("name"): struct.attrib["size-in-bits"] for struct in recorded.iter("class-decl") if len(struct)}
    for struct in current.iter("class-decl"):
        name = struct.attrib["name"]
        if name not in sizes or not may_grow(name, code):
            continue
        appended = [field for field in struct if int(field.get("layout-offset-in-bits", 0)) >= int(sizes[name])]
        for field in appended:
            struct.remove(field)
        if appended:
            struct.set("size-in-bits", sizes[name])


def is_compatible(library: Path, record: Path, headers: Path) -> bool:
    current = ElementTree.fromstring(describe(library, headers))
    cut_appended_fields(current, ElementTree.parse(record).getroot(), header_code(headers))
    with tempfile.NamedTemporaryFile(suffix=".abi") as trimmed:
        Path(trimmed.name).write_bytes(ElementTree.tostring(current))
        done = subprocess.run(["abidiff", "--harmless", "--no-added-syms", record, trimmed.name],
                              stdout=subprocess.PIPE, text=True, check=False)
    print(f"{done.stdout}FAIL  {library.name} breaks {record}" if done.returncode else f"ok    {record}")
    return done.returncode == 0


def main(action: str, records: Path, headers: Path, libraries: list[Path]) -> int:
    record_of = {library: records / (library.name.partition(".")[0] + ".abi") for library in libraries}
    now = constants(header_code(headers))
    if action == "record":
        records.mkdir(exist_ok=True)
        for library, record in record_of.items():
            record.write_text(describe(library, headers))
        (records / "constants.txt").write_text("".join(line + "\n" for line in now))
        return 0
    if not records.is_dir():
        sys.exit(f"{records} is missing; `make abi-record` writes it")
    lost = [line for line in (records / "constants.txt").read_text().splitlines() if line not in now]
    for line in lost:
        print(f"FAIL  the headers no longer have {line}")
    broken = [library for library, record in record_of.items() if not is_compatible(library, record, headers)]
    return int(bool(lost or broken))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), [Path(path) for path in sys.argv[4:]]))
