-- For wrk: requests each URL of a file once, in order.
local taps

function init(arguments)
    taps = io.lines(arguments[1])
end

function request()
    return "GET " .. assert(taps(), "out of taps"):match("/ln.*") .. " HTTP/1.1\r\nHost: bench\r\n\r\n"
end
