//! The `#[kernel]` attribute. Use it through the `lockstep` crate.

mod signature;

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};
use signature::{Problem, Signature};

/// Makes a function a GPU kernel, and adds `NAME::launch` for the host to start it with.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, mut item: TokenStream) -> TokenStream {
    let signature = match options.into_iter().next() {
        Some(option) => Err(Problem(option.span(), "#[kernel] takes no options")),
        None => Signature::parse(item.clone()),
    };
    item.extend(signature.map_or_else(report, |signature| {
        companion(&signature).parse().expect("the parts were tokens before")
    }));
    item
}

fn report(Problem(span, message): Problem) -> TokenStream {
    let message = TokenTree::from(Literal::string(message));
    let mut call: TokenStream = "::core::compile_error!".parse().expect("this is a path");
    call.extend([TokenTree::from(Group::new(Delimiter::Brace, message.into()))]);
    call.into_iter().map(|token| placed(token, span)).collect()
}

fn placed(mut token: TokenTree, span: Span) -> TokenTree {
    token.set_span(span);
    token
}

/// A type of the kernel's name, which holds the device's entry point and the host's launcher.
fn companion(signature: &Signature) -> String {
    let Signature { visibility, name, .. } = signature;
    let (entry, launch) = (entry(signature), launcher(signature));
    // A generic kernel is compiled for the types that it is launched with.
    let keep = match signature.generic_names.is_empty() {
        true => format!("::lockstep::__keep!({name}::__entry);"),
        false => String::new(),
    };
    format!(
        "#[doc = \"Launches the kernel of the same name.\"]
         #[allow(non_camel_case_types, dead_code)]
         {visibility} enum {name} {{}}
         #[allow(dead_code, unused_unsafe, unused_imports, unused_mut, clippy::all)]
         impl {name} {{ {entry} {launch} }}
         {keep}"
    )
}

/// The compiler makes the kernel's parameter list from the calls of `parameter`.
fn entry(signature: &Signature) -> String {
    let Signature { name, generics, bounds, .. } = signature;
    let (symbol, generic_names) = (signature.symbol(), signature.generic_names.join(", "));
    let instance = signature.instance();
    let arguments = signature.for_each_parameter(|_, type_| {
        format!(
            "{{
                let mut slot = ::core::mem::MaybeUninit::<{type_}>::uninit();
                parameter(
                    slot.as_mut_ptr().cast(),
                    const {{ Classify::<{type_}>::KIND.words() }},
                    const {{ Classify::<{type_}>::KIND.is_reference() }},
                    const {{ ::core::mem::size_of::<{type_}>() }},
                    const {{ ::core::mem::align_of::<{type_}>() }},
                    ::core::any::type_name::<{type_}>(),
                );
                slot.assume_init()
            }},"
        )
    });
    format!(
        "#[inline(never)]
        unsafe fn __entry<{generics}>() where {bounds} {{
            use ::lockstep::__private::{{AsValue, Classify, begin_kernel, parameter}};
            unsafe {{
                begin_kernel({symbol:?}, {instance});
                let () = {name}::<{generic_names}>({arguments});
            }}
        }}"
    )
}

fn launcher(signature: &Signature) -> String {
    let Signature { generics, bounds, .. } = signature;
    let (symbol, generic_names) = (signature.symbol(), signature.generic_names.join(", "));
    let instance = signature.instance();
    let safety = if signature.is_unsafe_to_launch { "unsafe" } else { "" };
    let is_generic = |type_: &str| signature.generic_names.iter().any(|name| name == type_);
    let parameters = signature.for_each_parameter(|argument, type_| {
        // The type of a closure can be inferred only from a parameter of just that type.
        match is_generic(type_) {
            true => format!("{argument}: {type_},"),
            false => format!("{argument}: impl ::lockstep::Argument<{type_}>,"),
        }
    });
    let copied = signature.for_each_parameter(|_, type_| match is_generic(type_) {
        true => format!("{type_}: ::core::marker::Copy,"),
        false => String::new(),
    });
    let pushes = signature.for_each_parameter(|argument, type_| {
        format!("launch.push::<{type_}>(Classify::<{type_}>::KIND, {argument})?;")
    });
    let method = |purpose: &str, name: &str, first: &str, ending: &str| {
        format!(
            "#[doc = {purpose:?}]
            pub {safety} fn {name}<{generics}>({first} shape: ::lockstep::Shape, {parameters})
                -> ::lockstep::Result<()> where {copied} {bounds}
            {{
                use ::lockstep::__private::{{AsValue, Classify, Launch}};
                let entry = Self::__entry::<{generic_names}>;
                let mut launch = Launch::new({symbol:?}, {instance}, entry);
                {pushes}
                unsafe {{ launch.{ending} }}
            }}"
        )
    };
    let stream = "stream: &::lockstep::Stream,";
    method("Runs the kernel and waits for it to end.", "launch", "", "run(shape)")
        + &method("Adds the kernel to a stream.", "launch_on", stream, "start(Some(stream), shape)")
}
