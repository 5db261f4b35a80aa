"""Usage: abi.py record|check RECORDS HEADERS LIBRARY... Records the libraries' ABI with libabigail, or checks it.

The API promises that functions, constants and fields at the end of some structs may be added. libabigail's own rule for
appended fields also hides other changes to the same struct, so they are cut off here before it compares."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree


def describe(library: Path, code: str) -> ElementTree.Element:
    """Structs that the headers do not define are made opaque here, since abidw tells public headers from private ones
    by their base names, which ours share."""
    corpus = ElementTree.fromstring(subprocess.run(
        ["abidw", "--exported-interfaces-only", "--drop-undefined-syms", "--no-architecture", "--no-corpus-path",
         "--no-comp-dir-path", "--no-elf-needed", "--no-show-locs", "--no-parameter-names", "--type-id-style", "hash",
         library], stdout=subprocess.PIPE, check=True).stdout)
    if corpus.find(".//function-decl") is None:
        sys.exit(f"{library} has no debug information; build it with -g")
    for struct in list(corpus.iter("class-decl")):
        name, identity = struct.attrib["name"], struct.attrib["id"]
        if f"struct {name} {{" not in code:
            struct.clear()
            struct.attrib.update({"name": name, "is-struct": "yes", "is-declaration-only": "yes", "id": identity})
    drop_unused_types(corpus)
    ElementTree.indent(corpus)
    return corpus


def drop_unused_types(corpus: ElementTree.Element) -> None:
    while True:
        used = {element.get("type-id") for element in corpus.iter()}
        unused = [(unit, entry) for unit in corpus.iter("abi-instr") for entry in unit
                  if "id" in entry.attrib and entry.get("id") not in used]
        if not unused:
            return
        for unit, entry in unused:
            unit.remove(entry)


def header_code(headers: Path) -> str:
    return re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in sorted(headers.glob("*.h"))), flags=re.DOTALL)


def constants(code: str) -> list[str]:
    """Enumerators of unnamed types are compiled into callers, but are in no function's signature."""
    return sorted(" ".join(found.split()) for found in re.findall(r"\bQS_\w+\s*=[^,}]+", code))


def offset(field: ElementTree.Element) -> int:
    return int(field.attrib["layout-offset-in-bits"])


def room_to_grow(recorded: ElementTree.Element, code: str) -> int | None:
    """The first bit at which a struct may get a new field."""
    name = recorded.attrib["name"]
    if re.search(rf"struct {name} {{\s*uint32_t size\b", code):
        return int(recorded.attrib["size-in-bits"])  # an old caller's padding holds anything
    returned = re.search(rf"QS_API const {name} \*\w+\(", code)
    held_by_value_or_in_an_array = re.search(rf"(?<!struct )\b{name} (\w|\*\w+s,\s*size_t)", code)
    return offset(recorded[-1]) + 1 if returned and not held_by_value_or_in_an_array else None


def cut_appended_fields(current: ElementTree.Element, recorded: ElementTree.Element, code: str) -> None:
    before = {struct.get("name"): struct for struct in recorded.iter("class-decl") if len(struct)}
    for struct in current.iter("class-decl"):
        old = before.get(struct.get("name"))
        if old is None or (room := room_to_grow(old, code)) is None:
            continue
        for field in [field for field in struct if offset(field) >= room]:
            struct.remove(field)
            struct.set("size-in-bits", old.attrib["size-in-bits"])


def is_compatible(library: Path, record: Path, code: str) -> bool:
    current = describe(library, code)
    cut_appended_fields(current, ElementTree.parse(record).getroot(), code)
    with tempfile.NamedTemporaryFile(suffix=".abi") as trimmed:
        Path(trimmed.name).write_bytes(ElementTree.tostring(current))
        done = subprocess.run(["abidiff", "--harmless", "--no-added-syms", record, trimmed.name],
                              stdout=subprocess.PIPE, text=True, check=False)
    print(f"{done.stdout}FAIL  {library.name} breaks {record}" if done.returncode else f"ok    {record}")
    return done.returncode == 0


def main(action: str, records: Path, headers: Path, libraries: list[Path]) -> int:
    record_of = {library: records / (library.name.partition(".")[0] + ".abi") for library in libraries}
    code = header_code(headers)
    now = constants(code)
    if action == "record":
        records.mkdir(parents=True, exist_ok=True)
        for library, record in record_of.items():
            record.write_bytes(ElementTree.tostring(describe(library, code)) + b"\n")
        (records / "constants.txt").write_text("".join(line + "\n" for line in now))
        return 0
    if not records.is_dir():
        sys.exit(f"{records} is missing; `make abi-record` writes it")
    lost = [line for line in (records / "constants.txt").read_text().splitlines() if line not in now]
    for line in lost:
        print(f"FAIL  the headers no longer have {line}")
    broken = [library for library, record in record_of.items() if not is_compatible(library, record, code)]
    return int(bool(lost or broken))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), [Path(path) for path in sys.argv[4:]]))
