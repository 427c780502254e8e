// The ns-3 baseline: UDP along a line of ten nodes. It is a program of its own, never linked with
// Morpho. Prints the packet-hops, and the CPU seconds of the simulation alone, without its set-up.

#include <ctime>
#include <iostream>

#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/internet-module.h"
#include "ns3/point-to-point-module.h"

using namespace ns3;

int main() {
    const uint32_t hops = 9, packets = 10000, payload = 1472, port = 9;
    NodeContainer nodes(hops + 1);
    InternetStackHelper stack;
    stack.SetIpv6StackInstall(false);
    stack.Install(nodes);

    PointToPointHelper link;
    link.SetDeviceAttribute("DataRate", StringValue("100Mbps"));
    link.SetChannelAttribute("Delay", StringValue("1ms"));
    Ipv4AddressHelper addresses("10.0.0.0", "255.255.255.0");
    Ipv4Address last;
    for (uint32_t hop = 0; hop < hops; hop++) {
        last = addresses.Assign(link.Install(nodes.Get(hop), nodes.Get(hop + 1))).GetAddress(1);
        addresses.NewNetwork();
    }
    Ipv4GlobalRoutingHelper::PopulateRoutingTables();

    // Just under the links' rate, so that nothing is dropped.
    UdpClientHelper source(last, port);
    source.SetAttribute("MaxPackets", UintegerValue(packets));
    source.SetAttribute("PacketSize", UintegerValue(payload));
    source.SetAttribute("Interval", TimeValue(MicroSeconds(121)));
    source.Install(nodes.Get(0));
    UdpServerHelper sink(port);
    sink.Install(nodes.Get(hops));

    const std::clock_t start = std::clock();
    Simulator::Run();
    const double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
    const uint64_t received = sink.GetServer()->GetReceived();
    Simulator::Destroy();
    std::cout << received * hops << ' ' << seconds << '\n';
    return received == packets ? 0 : 1;
}
