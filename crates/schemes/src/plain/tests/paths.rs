//! Aggregate signatures over a path.

use super::*;

#[test]
fn sh_is_closed_before_each_sink_and_a_sink_can_forward_it() {
    let transfer = Transfer { sinks: vec![2, 3], ..transfer("sh", 1) };
    let mut rig = Rig::new(&scheme("sh"), transfer, Crypto::Real).unwrap();
    let mut packets = rig.sign(0, rig.rows(0));
    for (node, expected) in [(1, 2), (2, 4), (3, 6)] {
        packets = rig.hop(&packets, node - 1, node).unwrap();
        assert_eq!(pairings(&mut rig, node, &packets), expected);
    }
}

#[test]
fn a_route_takes_the_fewest_bytes_that_number_every_node() {
    for (nodes, width) in [(256, 1), (257, 2), (65536, 2), (65537, 3)] {
        let mut transfer = transfer("bgls", 1);
        transfer.node_ids = (0..nodes).map(|node| format!("n{node}")).collect();
        assert_eq!(scheme("bgls").signature_bytes(&transfer), 48 + 3 * width);
        let dealer = scheme("bgls").deal(&transfer, Crypto::Model).unwrap();
        let (message, meter) =
            (Message { generation: 0, slot: 0, body: Body::Bytes(b"") }, &mut Meter::new());
        let agent = |node| dealer.agent(node, Stream::new(1, "weights", node as u64));
        let mut signature = agent(0).sign(message, meter);
        for (hops, (from, to)) in (1..).zip([(0, nodes - 1), (nodes - 1, 1)]) {
            let bytes = agent(from).seal(message, &signature, to, meter).unwrap();
            assert_eq!(bytes.len(), 48 + hops * width);
            let cut = agent(to).open(message, from, &bytes[..bytes.len() - 1], meter);
            assert_eq!(cut.is_ok(), (hops, width) == (2, 1));
            signature = agent(to).open(message, from, &bytes, meter).unwrap();
        }
        assert_eq!(signature.route(), [0, nodes - 1]);
        assert_eq!(
            agent(1).verify(&[Claim { message, signature: &signature, link: 0 }], meter),
            [Valid]
        );
    }
}
