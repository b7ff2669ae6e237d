// Takes the place of the SDK's file of this name, which imports a Go type for every kind of object
// and so has 24 MB of source compiled. The provider reads no field of the resources that it registers
// for YAML files and charts, so one type serves for all kinds.
package v2

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

type object struct {
	pulumi.CustomResourceState
}

func RegisterResource(ctx *pulumi.Context, apiVersion, kind, name string, props pulumi.Input,
	opts ...pulumi.ResourceOption,
) (pulumi.CustomResource, error) {
	if apiVersion == "v1" {
		apiVersion = "core/v1"
	}
	resource := &object{}
	token := "kubernetes:" + apiVersion + ":" + kind
	return resource, ctx.RegisterResource(token, name, props, resource, opts...)
}
