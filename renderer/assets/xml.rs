//! What every reader of XML needs.

use quick_xml::events::Event;

/// Far more than any editor writes.
const MAX_DEPTH: usize = 64;

/// The parsers that build a tree recurse, and would overflow the stack, and entities can make a small file vast. Bad syntax is left for them to report.
pub(super) fn check_size(text: &str) -> Result<(), String> {
    if text.contains("<!ENTITY") {
        return Err("it defines XML entities, which are not read".into());
    }
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_usize);
    while depth <= MAX_DEPTH {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
    Err(format!("its elements nest more than {MAX_DEPTH} deep"))
}
