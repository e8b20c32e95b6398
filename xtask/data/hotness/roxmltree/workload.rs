//! Parses a catalogue in XML, and walks its tree.

fn main() {
    let rounds: u32 = std::env::args().nth(1).map_or(1, |rounds| rounds.parse().unwrap());
    let mut text = String::from("<catalogue xmlns='urn:shop' xmlns:p='urn:price'>\n");
    for i in 0..4000 {
        let (kind, cents, size, tag) = (i % 7, i * 37 % 1000, i % 40, i % 23);
        text += &format!(
            "<item id='n{i}' kind=\"k{kind}\" p:cents='{cents}'>\n <name lang='en'>Nuts &amp; bolts, size {size}</name>\n \
             <!-- checked --><tag{tag}/><note>café &#x41;</note>\n</item>\n"
        );
    }
    text += "</catalogue>\n";

    let mut digest: usize = 0;
    for _ in 0..2 * rounds {
        let document = roxmltree::Document::parse(&text).unwrap();
        for item in document.descendants().filter(|node| node.has_tag_name("item")) {
            let cents: usize = item.attribute(("urn:price", "cents")).unwrap().parse().unwrap();
            let words: usize = item.children().filter_map(|child| child.text()).map(str::len).sum();
            digest = digest.wrapping_mul(31).wrapping_add(cents + words);
        }
    }
    println!("{digest}");
}
