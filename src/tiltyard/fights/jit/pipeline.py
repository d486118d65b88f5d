"""A Numba compiler pipeline for kernels, which takes under half the time of Numba's own.

Numba optimizes each function and makes machine code of it, and does both again in each caller, and in each
caller of that. Here a function is only **lowered**: given types, and translated to LLVM's code, once for each
signature. When Python calls a kernel, it is **linked** with all that it calls, and that module is optimized
once (link-time optimization). The types and the arithmetic are Numba's own, so no result differs.
"""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core import codegen, compiler, config, errors, ir, lowering, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.datamodel import ArgPacker
from numba.core.datamodel.models import PrimitiveModel
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Function = Callable[..., Any]

# No kernel makes an array, so none need count references to those it is handed, which is slow.
OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}
LEVEL = 2  # of LLVM's optimization. Level 3 makes no kernel faster


def declare(function: Function, is_inlined: bool) -> None:
    """Let compiled code call a function."""

    class Call(AbstractTemplate):
        key = function

        def generic(self, args: Any, kws: Any) -> Any:
            if kws:
                raise errors.TypingError(f"{function.__name__} takes its arguments by position.")
            return _lowered(function, tuple(map(types.unliteral, args)), is_inlined).signature

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = _lowered(function, signature.args, is_inlined)
        context.add_linking_libs([callee.library])
        return callee.target_context.call_internal(builder, callee.fndesc, signature, args)

    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(call)


class Kernel(CPUDispatcher):
    """What Python calls. Compiled code that names it calls the declared function, and so links nothing."""

    @property
    def _numba_type_(self) -> Any:
        self.typingctx.refresh()
        return self.typingctx.resolve_value_type(self.py_func)


class Linker(compiler.CompilerBase):
    """Makes the machine code of a kernel that Python calls."""

    def compile_extra(self, func: Function) -> Any:
        body = _lowered(func, tuple(self.state.args), False)
        context = body.target_context
        library = _Linked(context.codegen(), func.__qualname__)
        library.enable_object_caching()
        library.add_linking_library(body.library)
        context.create_cpython_wrapper(library, body.fndesc, body.environment, body.call_helper, True)
        entry = context.get_executable(library, body.fndesc, body.environment)
        return body._replace(library=library, entry_point=entry)


def linked_code(function: Function, args: tuple[Any, ...]) -> tuple[str, str, Any]:
    """For another target: the LLVM code of a kernel and its callees, its symbol, and its result's type."""
    body = _lowered(function, args, False)
    return str(body.library.with_callees()), body.fndesc.mangled_name, body.signature.return_type


@cache
def _lowered(function: Function, args: tuple[Any, ...], is_inlined: bool) -> Any:
    """Numba's result of compiling a function for some types of arguments, with no machine code."""
    flags, context = compiler.Flags(), cpu_target.target_context
    cpu_target.options.parse_as_flags(flags, {**OPTIONS, "forceinline": is_inlined})
    flags.no_compile = True
    if is_inlined:
        context = context.subtarget(get_arg_packer=_tuples_unsplit)
    library = _Unoptimized(context.codegen(), function.__qualname__)
    return _Lowerer(cpu_target.typing_context, context, library, args, None, flags, {}).compile_extra(
        function
    )


def _tuples_unsplit(args: Sequence[Any]) -> Any:
    """Pass a named tuple as one argument. Numba would split it into seven for each of its arrays."""
    models = cpu_target.target_context.data_model_manager

    def model(kind: Any) -> Any:
        is_named = isinstance(kind, types.BaseNamedTuple)
        return PrimitiveModel(models, kind, models[kind].get_value_type()) if is_named else models[kind]

    return ArgPacker(SimpleNamespace(lookup=model), args)


@cache
def _typing_context() -> Any:
    """Numba's, with a memo. Type inference asks the same thing, such as what int + int is, many times."""
    context = copy.copy(cpu_target.typing_context)
    resolve = context.resolve_function_type
    remembered = cache(lambda function, args: resolve(function, args, {}))

    def resolved(function: Any, args: Any, kws: Any) -> Any:
        is_plain = not kws and all(isinstance(each, types.Type) for each in args)
        return remembered(function, tuple(args)) if is_plain else resolve(function, args, kws)

    context.resolve_function_type = resolved
    return context


class _Lowerer(compiler.CompilerBase):
    """Only those of Numba's passes that a kernel needs."""

    def define_pipelines(self) -> list[Any]:
        self.state.typingctx, passes = _typing_context(), PassManager("kernel")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _LoweringPass,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class _Lower(lowering.Lower):
    """Writes the commonest operations directly. Numba's general way is slower, and leaves LLVM more to do."""

    def init(self) -> None:
        """What is set only once, at the start, needs no place on the stack. That includes large tuples."""
        super().init()
        targets = {
            at: [each.target.name for each in block.find_insts(ir.Assign)]
            for at, block in self.blocks.items()
        }
        times_set = Counter(name for names in targets.values() for name in names)
        self._singly_assigned_vars |= {name for name in targets[min(targets)] if times_set[name] == 1}

    def pre_lower(self) -> None:
        super().pre_lower()
        if not self.flags.forceinline:  # LLVM would inline it too, and optimize it again in its caller
            self.function.attributes.add("noinline")

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        is_constant_power = expr.static_rhs is not ir.UNDEFINED
        if is_constant_power or not all(isinstance(each, types.Number) for each in signature.args):
            return super().lower_binop(resty, expr, op)
        operands = list(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        result = self.context.get_function(op, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, resty)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if (address := self._address(value, index, signature)) is None:
            return super().lower_getitem(resty, expr, value, index, signature)
        item = self.context.unpack_value(self.builder, signature.return_type, address)
        return self.context.cast(self.builder, item, signature.return_type, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if (address := self._address(target_var, index_var, signature)) is None:
            return super().lower_setitem(target_var, index_var, value_var, signature)
        array, _, given = signature.args
        item = self.context.cast(self.builder, self._cast_var(value_var, given), given, array.dtype)
        return self.context.pack_value(self.builder, array.dtype, item, address)

    def _address(self, array_var: Any, index_var: Any, signature: Any) -> Any:
        """Of an item of a flat, contiguous array; or None for any other kind of indexing."""
        kind, index_kind = signature.args[:2]
        is_flat = isinstance(kind, types.Array) and (kind.ndim, kind.layout) == (1, "C")
        if not is_flat or not isinstance(index_kind, types.Integer):
            return None
        builder, model = self.builder, self.context.data_model_manager[kind]
        array, index = self.loadvar(array_var.name), self._cast_var(index_var, index_kind)
        if index_kind.signed:  # a negative index counts from the end
            length = builder.extract_value(model.get(builder, array, "shape"), 0)
            index = builder.select(
                builder.icmp_signed("<", index, index.type(0)), builder.add(index, length), index
            )
        return builder.gep(model.get(builder, array, "data"), [index])


@register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(typed_passes.NativeLowering):
    _name = "tiltyard_lowering"
    lowering_class = _Lower


class _Unoptimized(codegen.JITCodeLibrary):
    """The LLVM code of one function, as it was lowered."""

    def _optimize_functions(self, ll_module: Any) -> None:
        pass

    def finalize(self) -> None:
        self._finalized = True

    def with_callees(self) -> Any:
        """A copy of its module, joined with those of all that it calls, directly or not."""
        module, libraries = self._final_module.clone(), [self]
        for library in libraries:
            is_ours = isinstance(library, _Unoptimized)
            if library is not self:
                module.link_in(library._final_module if is_ours else library._get_module_for_linking(), True)
            if is_ours:  # Numba's own libraries already hold their callees
                libraries += [
                    each for each in dict.fromkeys(library._linking_libraries) if each not in libraries
                ]
        return module


class _Linked(_Unoptimized):
    """The wrapper through which Python calls a kernel, and all beneath it, as machine code."""

    _final_module: Any

    def finalize(self) -> None:
        exported = {each.name for each in _defined(self._final_module)}
        module = self._final_module = self.with_callees()
        for each in _defined(module):
            if each.name not in exported:
                each.linkage = "internal"  # so that unused arguments and functions are dropped
        options = llvm.create_pipeline_tuning_options(speed_level=min(LEVEL, config.OPT))
        options.loop_unrolling = options.loop_interleaving = False
        passes = llvm.create_pass_builder(self._codegen._tm, options)
        passes.getModulePassManager().run(module, passes)
        self._finalize_final_module()


def _defined(module: Any) -> list[Any]:
    return [each for each in (*module.functions, *module.global_variables) if not each.is_declaration]
