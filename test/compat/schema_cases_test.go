package compat

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSchemaLosses(t *testing.T) {
	const neither, whenSent, whenReceived, both = "neither", "sent", "received", "both"
	for _, c := range []struct{ name, released, today, breaks string }{
		{"new wording", `{description: a}`, `{description: b}`, neither},
		{"new property", `{properties: {a: {}}}`, `{properties: {a: {}, b: {type: string}}}`, neither},
		{"lost property", `{properties: {a: {}, b: {}}}`, `{properties: {a: {}}}`, both},
		{"lost property named like prose", `{properties: {description: {}}}`, `{properties: {}}`, both},
		{"lost property of an item", `{items: {properties: {a: {}}}}`, `{items: {}}`, both},
		{"new choice", `{enum: [a]}`, `{enum: [a, b]}`, neither},
		{"constant that becomes a choice", `{const: a}`, `{enum: [a, b]}`, neither},
		{"lost choice", `{enum: [a, b]}`, `{enum: [a]}`, both},
		{"other constant", `{const: "1"}`, `{const: 1}`, both},
		{"choices where any value did", `{}`, `{enum: [a]}`, whenReceived},
		{"any value where choices were", `{const: a}`, `{}`, whenSent},
		{"newly required", `{required: [a]}`, `{required: [a, b]}`, whenReceived},
		{"first required", `{}`, `{required: [a]}`, whenReceived},
		{"no longer required", `{required: [a, b]}`, `{required: [a]}`, whenSent},
		{"other type", `{properties: {a: {type: string}}}`, `{properties: {a: {type: integer}}}`, both},
		{"more types", `{type: string}`, `{type: [string, "null"]}`, whenSent},
		{"fewer types", `{type: [string, number]}`, `{type: string}`, whenReceived},
		{"lower maximum", `{maxLength: 9}`, `{maxLength: 5}`, whenReceived},
		{"lower minimum", `{minimum: 1}`, `{minimum: 0}`, whenSent},
		{"closed object", `{}`, `{additionalProperties: false}`, whenReceived},
		{"new alternative", `{oneOf: [{required: [a]}]}`, `{oneOf: [{required: [a]}, {required: [b]}]}`, whenSent},
		{"lost alternative", `{oneOf: [{required: [a]}, {required: [b]}]}`, `{oneOf: [{required: [a]}]}`, whenReceived},
		{"other format", `{format: date-time}`, `{format: date}`, both},
	} {
		t.Run(c.name, func(t *testing.T) {
			released, today := parseObject(t, c.released), parseObject(t, c.today)
			losses := sent.losses("event", released, today)
			assert.Equal(t, c.breaks == whenSent || c.breaks == both, len(losses) > 0, "sent: %v", losses)
			losses = received.losses("event", released, today)
			assert.Equal(t, c.breaks == whenReceived || c.breaks == both, len(losses) > 0, "received: %v", losses)
		})
	}
}
