//! Patterns as text: `<{A,B},{C}>`.

use std::ops::Range;

/// Appends the label of a pattern. Each element is a range of items, whose text `write` appends.
#[inline]
pub fn write_label(
    out: &mut Vec<u8>,
    elements: impl Iterator<Item = Range<usize>>,
    write: &impl Fn(usize, &mut Vec<u8>),
) {
    out.push(b'<');
    for (index, items) in elements.enumerate() {
        out.extend((index > 0).then_some(b','));
        out.push(b'{');
        let start = out.len();
        if items.len() == 1 {
            write(items.start, out);
            if needs_quotes(&out[start..]) {
                let item = out.split_off(start);
                write_quoted(out, &item);
            }
        } else {
            let written = |item| {
                let from = out.len() - start;
                write(item, out);
                from..out.len() - start
            };
            let mut items: Vec<Range<usize>> = items.map(written).collect();
            let texts = out.split_off(start);
            items.sort_unstable_by_key(|item| &texts[item.clone()]);
            for (index, item) in items.into_iter().map(|item| &texts[item]).enumerate() {
                out.extend((index > 0).then_some(b','));
                if needs_quotes(item) {
                    write_quoted(out, item)
                } else {
                    out.extend_from_slice(item)
                }
            }
        }
        out.push(b'}');
    }
    out.push(b'>');
}

#[inline]
fn needs_quotes(item: &[u8]) -> bool {
    item.iter().fold(false, |has_match, byte| {
        has_match | matches!(byte, b',' | b'{' | b'}' | b'<' | b'>' | b'"')
    })
}

/// Quotes as JSON does.
fn write_quoted(out: &mut Vec<u8>, item: &[u8]) {
    out.push(b'"');
    for &byte in item {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b'\r' => out.extend(b"\\r"),
            b'\t' => out.extend(b"\\t"),
            0x08 => out.extend(b"\\b"),
            0x0c => out.extend(b"\\f"),
            ..0x20 => out.extend(format!("\\u{byte:04x}").bytes()),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
