//! Small files that name one large thing very often. Each would take gigabytes if it were copied.

mod writer;

use inlinewhy_ir::{Error, find, read};
use writer::Bits;

/// A module whose type 0 is `i32` and whose type 1 is a function with this many parameters.
fn module(parameters: usize, fill: impl FnOnce(&mut Bits)) -> Vec<u8> {
    writer::file(|file| {
        file.block(8, |module| {
            module.record(1, &[2]);
            module.block(17, |types| {
                types.record(7, &[32]);
                types.record(21, &vec![0; 2 + parameters]);
            });
            fill(module);
        });
        file.block(23, |_| {});
    })
}

#[test]
fn what_is_shared_cannot_expand_without_bound() {
    let constant = |count: usize| {
        module(0, |module| {
            (0..count).for_each(|_| module.record(7, &[0, 0, 0, 0, count as u64 + 1, 0]));
            module.block(11, |constants| constants.record(7, &vec![0; 20_000]));
        })
    };
    let collector = |count: usize| {
        module(0, |module| {
            module.record(11, &vec![7; 20_000]);
            (0..count).for_each(|_| module.record(8, &[0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1]));
        })
    };
    let parameters = |count: usize| {
        module(20_000, |module| {
            (0..count).for_each(|_| module.record(8, &[0, 0, 1, 0, 0, 0]));
            for _ in 0..count {
                module.block(12, |body| {
                    [(1, &[1][..]), (15, &[])].iter().for_each(|it| body.record(it.0, it.1))
                });
            }
        })
    };
    for make in [&constant as &dyn Fn(usize) -> Vec<u8>, &collector, &parameters] {
        assert_eq!(read(make(10)).unwrap()[0].symbols().len(), 10);
        assert!(matches!(read(make(2000)), Err(Error::Limit { .. })));
    }
}

#[test]
fn an_attribute_group_cannot_be_copied_without_bound() {
    let text = |count: usize| {
        let uses: String = (0..count).map(|n| format!("declare void @f{n}() \"{n}\" #0\n")).collect();
        format!("{uses}attributes #0 = {{ \"a\"=\"{}\" }}\n", "b".repeat(100_000))
    };
    assert_eq!(read(text(10).into()).unwrap()[0].symbols().len(), 10);
    assert!(read(text(1000).into()).unwrap_err().to_string().contains("over the limit"));
}

#[test]
fn a_table_of_names_cannot_be_shared_without_bound() {
    let empty = module(0, |_| {});
    let (block, table) = empty[4..].split_at(empty.len() - 16);
    let modules = |count: usize| [&empty[..4], &block.repeat(count), table].concat();
    assert_eq!(read(modules(1000)).unwrap().len(), 1000);
    assert!(matches!(read(modules(1001)), Err(Error::Limit { .. })));

    let thin = |length: usize| {
        let name = format!("{}/\n", "a".repeat(length));
        find(format!("!<thin>\n{:<48}{:<10}`\n{name}{:<48}{:<10}`\n", "//", name.len(), "/0", 8).into())
    };
    assert_eq!(thin(4096).unwrap().paths.len(), 1);
    assert!(matches!(thin(4098), Err(Error::Limit { .. })));
}

#[test]
fn a_location_with_too_much_text_is_left_out() {
    let frames = |depth: usize| {
        let mut text = "define void @f() { call void @f(), !dbg !1 ret void }\n".to_owned();
        text += &format!("!0 = distinct !DISubprogram(name: \"{}\")\n", "f".repeat(1 << 20));
        text.extend((1..depth).map(|n| format!("!{n} = !DILocation(scope: !0, inlinedAt: !{})\n", n + 1)));
        text += &format!("!{depth} = !DILocation(scope: !0)\n");
        let module = read(text.into()).unwrap().remove(0);
        let (id, _, function) = module.functions().next().unwrap();
        let location = function.body.as_ref().unwrap().calls[0].location.unwrap();
        assert_eq!(module.innermost_frame(id, location).unwrap().function.name.len(), 1 << 20);
        module.frames(id, location).len()
    };
    assert_eq!([frames(3), frames(5000)], [3, 0]);
}

#[test]
fn a_repeated_node_counts_once() {
    let text = format!("!llvm.ident = !{{{}!0}}\n!0 = !{{!\"clang version 19\"}}\n", "!0, ".repeat(1000));
    assert_eq!(read(text.into()).unwrap()[0].producer.idents.len(), 1);
}
