//! The functions of a build, in memory that can be run.

use std::sync::{LazyLock, Mutex, PoisonError};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use foregone_lang::Fault;
use foregone_specialise::ir::{Exit, Op};
use foregone_specialise::{Form, Lesson};
use rayon::prelude::*;

use crate::Error;
use crate::build::Build;
use crate::codegen::{self, Plan, Variant};
use crate::context::{Context, Status};
use crate::layout::Layout;

type Function = unsafe extern "C" fn(&mut Context, *const u64) -> Status;

pub(crate) struct Executable {
    /// The start, then each site's.
    functions: Vec<Function>,
    lessons: Vec<Lesson>,
    uses_heap: bool,
    memory: Mutex<Option<JITModule>>,
}

/// This machine, for code that is quick to make and for code that is quick to run.
static MACHINE: LazyLock<Result<[OwnedTargetIsa; 2], String>> = LazyLock::new(|| {
    let isa = |level: &str| -> Result<_, Box<dyn std::error::Error>> {
        let mut flags = settings::builder();
        flags.set("opt_level", level)?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
        flags.set("unwind_info", "false")?;
        flags.set("enable_probestack", "true")?;
        flags.set("probestack_strategy", "inline")?;
        Ok(cranelift_native::builder()?.finish(settings::Flags::new(flags))?)
    };
    let both = || Ok([isa("none")?, isa("speed")?]);
    both().map_err(|error: Box<dyn std::error::Error>| error.to_string())
});

impl Executable {
    pub(crate) fn new(build: &Build, layout: &Layout, variant: Variant) -> Result<Self, Error> {
        let failure = |error| Fault::new(format!("no native code could be made: {error}"), build.model.span);
        let executable = Self::compile(build, layout, variant).map_err(|error| Error::Fault(Box::new(failure(error))));
        if build.budget.is_stopped() && variant != Variant::Describing { Err(Error::Budget) } else { executable }
    }

    fn compile(build: &Build, layout: &Layout, variant: Variant) -> Result<Self, String> {
        let isa = &MACHINE.as_ref()?[usize::from(variant != Variant::Describing)];
        let (mut lessons, mut uses_heap) = (Vec::new(), false);
        for block in build.code().flat_map(|code| code.graph.order().into_iter().map(|block| &code.graph.blocks[block]))
        {
            uses_heap |= block.code.iter().any(|each| matches!(each.op, Op::New(..) | Op::Restore(_)));
            let asked = block.code.iter().filter_map(|each| match each.op {
                Op::Int(_, lesson) | Op::Poll(lesson) => lesson,
                Op::Small(lesson) | Op::Guard(lesson) => Some(lesson),
                _ => None,
            });
            for lesson in asked.chain(if let Exit::Learn(lesson) = block.end.exit { Some(lesson) } else { None }) {
                if !lessons.contains(&lesson) {
                    lessons.push(lesson);
                }
            }
        }
        let plan = Plan { build, layout, variant, lessons: &lessons, isa: &**isa };
        let compiled = build.code_for(layout).into_par_iter().enumerate().map(|(index, code)| {
            if build.budget.is_stopped() && variant != Variant::Describing {
                return Err("stopped".to_owned());
            }
            let mut context =
                cranelift_codegen::Context::for_function(codegen::function(&plan, &code, index.checked_sub(1)));
            let compiled =
                context.compile(&**isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
            Ok((compiled.buffer.alignment, compiled.code_buffer().to_vec()))
        });
        let compiled: Vec<_> = compiled.collect::<Result<_, String>>()?;

        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let mut ids = Vec::new();
        for (alignment, bytes) in compiled {
            // Helpers are called by their addresses, so there is nothing to relocate.
            let id =
                module.declare_anonymous_function(&codegen::signature(&**isa, 2)).map_err(|error| error.to_string())?;
            module
                .define_function_bytes(id, u64::from(alignment).max(64), &bytes, &[])
                .map_err(|error| error.to_string())?;
            ids.push(id);
        }
        module.finalize_definitions().map_err(|error| error.to_string())?;
        // SAFETY: each was compiled with this signature, in the machine's C convention.
        let function = |id| unsafe { std::mem::transmute::<*const u8, Function>(module.get_finalized_function(id)) };
        Ok(Self {
            functions: ids.into_iter().map(function).collect(),
            lessons,
            uses_heap,
            memory: Mutex::new(Some(module)),
        })
    }

    /// Appends the edges of function 0, the start, or of a site's.
    ///
    /// # Safety
    /// `context` is of the same build. `input` is a case's inputs for the start, and otherwise a key of that site that
    /// this build made with the same layout.
    #[inline]
    pub(crate) unsafe fn run(
        &self,
        function: usize,
        context: &mut Context,
        input: &[u64],
        edges: &mut Vec<u64>,
    ) -> Status {
        context.open(edges);
        (context.polls, context.edges) = (0, &raw mut *edges);
        // SAFETY: by the caller's promise. The code writes only whole edges.
        unsafe {
            let status = self.call(function, context, input);
            let edges = &mut *context.edges;
            context.close(edges);
            status
        }
    }

    /// # Safety
    /// As for [`Self::run`]. If the variant writes edges, the context has been opened for them.
    #[inline(always)]
    pub(crate) unsafe fn call(&self, function: usize, context: &mut Context, input: &[u64]) -> Status {
        if self.uses_heap {
            context.arena.reset();
        }
        // SAFETY: by the caller's promise. The code checks every index.
        unsafe { self.functions[function](context, input.as_ptr()) }
    }

    /// The lesson that `status` asks for.
    pub(crate) fn lesson(&self, status: Status, context: &Context) -> Option<Lesson> {
        Some(match *self.lessons.get(status.0.checked_sub(Status::FIRST_LESSON.0)? as usize)? {
            Lesson::Result(Form::Tuple(0)) => Lesson::Result(Form::Tuple(context.detail as u32)),
            lesson => lesson,
        })
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(module) = self.memory.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: the functions are run only through `self`.
            unsafe { module.free_memory() };
        }
    }
}
