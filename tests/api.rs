//! Prints the public API, an item to a line, from rustdoc's JSON. See `scripts/api`.

/// Of the traits that the compiler gives, only `Send` and `Sync` are promised.
const UNPROMISED: [&str; 3] = ["Freeze for ", "Unpin for ", "UnwindSafe for "];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("name the file of rustdoc's JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    for item in api.items().map(ToString::to_string) {
        if !UNPROMISED.iter().any(|it| item.contains(it)) {
            println!("{}", item.replace("twinframe::", ""));
        }
    }
    Ok(())
}
