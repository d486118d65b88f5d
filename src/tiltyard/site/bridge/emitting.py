"""Writing each kernel as a WebAssembly object file, and a table of their signatures, into a folder.

This runs as a process of its own, because Numba takes its settings from the environment as it is imported.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm

from tiltyard.fights.jit.pipeline import linked_code
from tiltyard.site.bridge import signatures

TRIPLE = "wasm32-unknown-emscripten"
FEATURES = "+bulk-memory,+mutable-globals,+nontrapping-fptoint,+sign-ext"
# What Pyodide supplies. Anything else that a kernel needs, such as Numba's allocator, is refused.
MATH = ("pow", "sqrt", "exp", "exp2", "log", "log2", "log1p", "expm1", "ldexp", "fmod")
SUPPLIED = {*MATH, *(f"{each}f" for each in MATH)}  # for 64 bits, and for 32


def emit(folder: Path) -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine(
        cpu="mvp", features=FEATURES, opt=3, reloc="pic", codemodel="default"
    )
    kernels, table = signatures.kernels(), {}
    for name, signature in signatures.signatures(kernels).items():
        code, symbol, result = linked_code(kernels[name].py_func, signature)
        (folder / f"{name}.o").write_bytes(_object(name, code, symbol, machine))
        table[name] = signatures.described((signature, result))
    (folder / "kernels.json").write_text(json.dumps(table))


def _object(name: str, code: str, symbol: str, machine: Any) -> bytes:
    code = re.sub(r"^target (datalayout|triple) = .*", "", code, flags=re.MULTILINE)
    entry = _entry(name, llvm.parse_assembly(code).get_function(symbol))
    module = llvm.parse_assembly(f'target datalayout = "{machine.target_data}"\n{code}\n{entry}')
    module.triple = TRIPLE
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != name and not each.name.startswith("llvm."):
            each.linkage = "internal"  # so that what the kernel does not use is dropped
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    needed = {each.name for each in module.functions if each.is_declaration} - SUPPLIED
    if lacking := sorted(each for each in needed if not each.startswith("llvm.")):
        sys.exit(f"{name} calls {', '.join(lacking)}, which a browser does not have.")
    return bytes(machine.emit_object(module))


def _entry(name: str, function: Any) -> str:
    """A function that reads the kernel's arguments from slots of 8 bytes, and gives Numba's status."""
    kinds = [str(each.type) for each in function.arguments][2:]  # after the result and the exception
    loads = "".join(
        f"%slot{at} = getelementptr i64, ptr %slots, i32 {at}\n%value{at} = load {kind}, ptr %slot{at}\n"
        for at, kind in enumerate(kinds)
    )
    values = "".join(f", {kind} %value{at}" for at, kind in enumerate(kinds))
    return f"""define i32 @"{name}"(ptr %result, ptr %slots) {{
        %exception = alloca ptr
        {loads}
        %status = call i32 @"{function.name}"(ptr %result, ptr %exception{values})
        ret i32 %status
    }}"""


if __name__ == "__main__":
    emit(Path(sys.argv[1]))
