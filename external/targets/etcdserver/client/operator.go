package main

import (
	"context"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	etcd "go.etcd.io/etcd/client/v3"
)

// maintenance uses the client's connection. The client's own methods dial anew for each call.
func maintenance(c *etcd.Client) pb.MaintenanceClient {
	return pb.NewMaintenanceClient(c.ActiveConnection())
}

// compact drops all history before the member's present revision.
func compact(ctx context.Context, c *etcd.Client) error {
	status, err := maintenance(c).Status(ctx, &pb.StatusRequest{})
	if err != nil {
		return err
	}
	_, err = c.Compact(ctx, status.Header.Revision)
	return err
}

func defragment(ctx context.Context, c *etcd.Client) error {
	_, err := maintenance(c).Defragment(ctx, &pb.DefragmentRequest{})
	return err
}

// moveLeaderTo asks the member's leader to hand over to it.
func (c *cluster) moveLeaderTo(ctx context.Context, successor *etcd.Client) error {
	status, err := maintenance(successor).Status(ctx, &pb.StatusRequest{})
	if err != nil {
		return err
	}
	list, err := successor.MemberList(ctx, etcd.WithSerializable())
	if err != nil {
		return err
	}
	for _, m := range list.Members {
		if m.ID == status.Leader && m.Name != "" {
			_, err = c.clientOf(m.Name).MoveLeader(ctx, status.Header.MemberId)
		}
	}
	return err
}

func (c *cluster) addMember(ctx context.Context, client *etcd.Client, node string) error {
	// If an earlier attempt has added it, there may be no quorum until it starts. So one member's word must do.
	list, err := client.MemberList(ctx, etcd.WithSerializable())
	if err != nil {
		return err
	}
	if m := memberAt(list, node); m != nil {
		if _, isOld := c.removed.Load(m.ID); !isOld {
			return nil
		}
	}
	member, err := memberToChange(ctx, client, node)
	if err != nil || member != nil {
		return err
	}
	_, err = client.MemberAdd(ctx, []string{peerURL(node)})
	return err
}

func (c *cluster) removeMember(ctx context.Context, client *etcd.Client, node string) error {
	member, err := memberToChange(ctx, client, node)
	if err != nil || member == nil {
		return err
	}
	c.removed.Store(member.ID, true)
	_, err = client.MemberRemove(ctx, member.ID)
	return err
}

// memberToChange returns the node's member, or nil. It fails while another member has yet to start:
// that one has been told who the members are, and could never join if they changed.
func memberToChange(ctx context.Context, c *etcd.Client, node string) (*pb.Member, error) {
	list, err := c.MemberList(ctx)
	if err != nil {
		return nil, err
	}
	member := memberAt(list, node)
	for _, m := range list.Members {
		if m != member && len(m.ClientURLs) == 0 {
			return nil, fmt.Errorf("the member at %s has not started", m.PeerURLs)
		}
	}
	return member, nil
}

func memberAt(list *etcd.MemberListResponse, node string) *pb.Member {
	for _, m := range list.Members {
		if slices.Contains(m.PeerURLs, peerURL(node)) {
			return m
		}
	}
	return nil
}

func peerURL(node string) string { return "http://" + node + ":2380" }
