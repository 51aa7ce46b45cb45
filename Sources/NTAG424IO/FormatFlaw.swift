/// What is wrong with a document. It names places and never values, since those may be keys.
package struct FormatFlaw: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }

}
