package enum Sockets {
    /// A TCP connection to the first address of `host` that takes one.
    package static func connect(host: String, port: UInt16) throws(FormatFlaw) -> Descriptor {
        var hints: addrinfo = addrinfo()
        hints.ai_protocol = Int32(IPPROTO_TCP)
        var addresses: UnsafeMutablePointer<addrinfo>?
        let status: Int32 = getaddrinfo(host, String(port), &hints, &addresses)
        guard status == 0, let first: UnsafeMutablePointer<addrinfo> = addresses else {
            throw FormatFlaw(String(cString: gai_strerror(status)).lowercased())
        }
        defer { freeaddrinfo(first) }
        var failure: SystemError = SystemError(EADDRNOTAVAIL)
        for address: addrinfo in sequence(first: first.pointee, next: { $0.ai_next?.pointee }) {
            let candidate: Descriptor = Descriptor(socket(address.ai_family, address.ai_socktype, address.ai_protocol))
            _ = fcntl(candidate.number, F_SETFD, FD_CLOEXEC)
            if systemConnect(candidate.number, address.ai_addr, address.ai_addrlen) == 0 { return candidate }
            failure = SystemError()
        }
        throw FormatFlaw(failure.description)
    }

    /// Linux forgets this setting, so it is made before each read.
    package static func acknowledgeAtOnce(_ socket: Descriptor) {
        #if os(Linux)
        var on: Int32 = 1
        setsockopt(socket.number, Int32(IPPROTO_TCP), TCP_QUICKACK, &on, socklen_t(MemoryLayout<Int32>.size))
        #endif
    }
}

/// The system's `connect`, which the method of that name hides.
private func systemConnect(_ socket: Int32, _ address: UnsafePointer<sockaddr>?, _ length: socklen_t) -> Int32 {
    connect(socket, address, length)
}
