//! Bytecode as text, for debugging.

use std::fmt;

use crate::bytecode::{Function, Instruction, Program};

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.globals.iter().enumerate().try_for_each(|(index, name)| writeln!(f, "global {index}: {name}"))?;
        self.functions.iter().enumerate().try_for_each(|(index, function)| write!(f, "\nfunction {index}: {function}"))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(|parameter| &*parameter.name).collect();
        let kind = if self.generator { "generator, " } else { "" };
        writeln!(f, "{}({}), {kind}{} captures", self.name, parameters.join(", "), self.captures)?;
        for (pc, Instruction { op, handler, .. }) in self.code.iter().enumerate() {
            let caught = handler.map(|(pc, register)| format!(", on exception {pc} with {register:?}"));
            let mut text = format!("{op:?}{}", caught.unwrap_or_default());
            for (index, name) in self.registers.iter().enumerate() {
                let short = format!("{}%{index}", name.as_deref().unwrap_or_default());
                text = text
                    .replace(&format!("Register(Register({index}))"), &short)
                    .replace(&format!("Register({index})"), &short);
            }
            writeln!(f, "{pc:5}  {text}")?;
        }
        Ok(())
    }
}
