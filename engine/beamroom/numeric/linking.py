"""A numba pipeline for functions that only compiled code calls. It leaves optimising to the entry point.

numba optimises each function together with all that it calls, and turns the whole into machine code. A helper's
machine code never runs, since each caller links in a copy of its own. So that work would be done again, for nothing,
at every depth of call.
"""

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_ENVIRONMENT = "_ZN08NumbaEnv"  # begins the name of each variable in which numba keeps a function's Python objects


class _LinkOnlyLibrary(JITCodeLibrary):
    _final_module: llvm.ModuleRef

    def _optimize_final_module(self) -> None:
        """The entry point's library does it, once."""

    def _finalize_final_module(self) -> None:
        """Load none of the code, and only the variables that numba goes on to set."""
        code = self._final_module
        variables = [str(variable) for variable in code.global_variables if variable.name.startswith(_ENVIRONMENT)]
        self._final_module = llvm.parse_assembly("\n".join(variables))
        super()._finalize_final_module()
        self._final_module = code


class LinkOnlyCompiler(Compiler):
    def define_pipelines(self) -> list:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()
