package enum Sockets {
    /// A TCP connection to the first address of `host` that takes one.
    package static func connect(host: String, port: UInt16) throws(FormatFlaw) -> Descriptor {
        try firstSocket(host: host, port: port) { systemConnect($0, $1.ai_addr, $1.ai_addrlen) == 0 }
    }

    /// A listening socket that does not block, and the port that it got.
    package static func listen(host: String, port: UInt16) throws(FormatFlaw) -> (Descriptor, UInt16) {
        var bound = port
        let listener = try firstSocket(host: host, port: port) { socket, address in
            var on: Int32 = 1
            var length = address.ai_addrlen
            setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, socklen_t(MemoryLayout<Int32>.size))
            guard bind(socket, address.ai_addr, length) == 0, systemListen(socket) == 0,
                fcntl(socket, F_SETFL, O_NONBLOCK) == 0,
                getsockname(socket, address.ai_addr, &length) == 0
            else { return false }
            // IPv4 and IPv6 addresses keep the port at the same offset.
            bound = UInt16(bigEndian: UnsafeRawPointer(address.ai_addr).load(fromByteOffset: 2, as: UInt16.self))
            return true
        }
        return (listener, bound)
    }

    private static func firstSocket(host: String, port: UInt16, where works: (Int32, addrinfo) -> Bool)
        throws(FormatFlaw) -> Descriptor
    {
        var hints = addrinfo()
        hints.ai_protocol = Int32(IPPROTO_TCP)
        var addresses: UnsafeMutablePointer<addrinfo>?
        let status = getaddrinfo(host, String(port), &hints, &addresses)
        guard status == 0, let first = addresses else {
            throw FormatFlaw(String(cString: gai_strerror(status)).lowercased())
        }
        defer { freeaddrinfo(first) }
        var failure = EADDRNOTAVAIL
        for address in sequence(first: first.pointee, next: { $0.ai_next?.pointee }) {
            let candidate = Descriptor(socket(address.ai_family, address.ai_socktype, address.ai_protocol), named: host)
            _ = fcntl(candidate.number, F_SETFD, FD_CLOEXEC)
            if works(candidate.number, address) { return candidate }
            failure = errno
        }
        throw FormatFlaw(systemCause(failure))
    }

}

/// The system's `connect`, which the method of that name hides.
private func systemConnect(_ socket: Int32, _ address: UnsafePointer<sockaddr>?, _ length: socklen_t) -> Int32 {
    connect(socket, address, length)
}

private func systemListen(_ socket: Int32) -> Int32 { listen(socket, SOMAXCONN) }
