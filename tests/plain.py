"""The papers' equations for one dialogue, loop by loop, with the weights of a real model."""

import math
from collections import defaultdict

import torch


def lstm(module, inputs, suffix):
    w_input, w_state, b_input, b_state = (
        getattr(module, f"{name}_l0{suffix}") for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    state = cell = torch.zeros(module.hidden_size)
    states = []
    for x in inputs:
        i, f, g, o = (w_input @ x + b_input + w_state @ state + b_state).chunk(4)
        cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
        state = o.sigmoid() * cell.tanh()
        states.append(state)
    return torch.stack(states)


def bilstm(module, inputs):
    return torch.cat([lstm(module, inputs, ""), lstm(module, inputs.flip(0), "_reverse").flip(0)], dim=1)


def turn_vectors(model, turns):
    tokens = model.processor.tokenize(turn["text"] for turn in turns)
    return torch.stack([bilstm(model.encoder.lstm, model.encoder.embedding.weight[ids]).amax(0) for ids in tokens])


def window_linear(module, states, t):
    matrices = module.weight.chunk(module.size)
    around = range(t - module.size // 2, t + module.size // 2 + 1)
    return module.bias + sum(w @ states[j] for w, j in zip(matrices, around, strict=True) if 0 <= j < len(states))


def conv_layer(layer, states, generator_scale):
    """Equations 3 to 10 of BCDCN. Returns the new states and the kernels."""
    states, k = layer.norm(states), layer.kernel_size
    if layer.kind == "vanilla":
        return torch.stack([window_linear(layer.convolution, states, t) for t in range(len(states))]).relu(), None
    outputs, kernels = [], torch.zeros(len(states), layer.heads, k)
    for t in range(len(states)):
        inside = [j for j in range(k) if 0 <= t - k // 2 + j < len(states)]
        scores = layer.kernel
        if layer.kind == "dynamic":
            scores = scores + generator_scale * window_linear(layer.generator, states, t).view(layer.heads, k)
        heads = []
        for n in range(layer.heads):
            weights = scores[n, inside] if layer.kind == "depthwise" else scores[n, inside].softmax(0)
            kernels[t, n, inside] = weights.detach()
            parts = [states[t - k // 2 + j].chunk(layer.heads)[n] for j in inside]
            heads.append(sum(weight * part for weight, part in zip(weights, parts, strict=True)))
        outputs.append(layer.output(torch.cat(heads)).relu())
    return torch.stack(outputs), kernels


def bcdcn(model, turns):
    """Each task's logits, and each task's kernels by layer."""
    config, head, states = model.config, model.head, turn_vectors(model, turns)
    if config.position_embedding:
        size = config.hidden_size
        waves = [
            [(math.cos if i % 2 else math.sin)(t / 10000 ** (2 * (i // 2) / size)) for i in range(size)]
            for t in range(len(turns))
        ]
        states = states + torch.tensor(waves) / math.sqrt(size)
    channels, kernels = dict.fromkeys(config.labels, states), defaultdict(list)
    for depth, layer in enumerate(head.layers):
        joined = torch.cat(list(channels.values()), dim=1)
        for task in config.labels:
            inputs = joined if depth and config.channel_interaction else channels[task]
            channels[task], kernel = conv_layer(layer[task], inputs, config.generator_scale)
            kernels[task].append(kernel)
    return {task: head.classifiers[task](channels[task]) for task in config.labels}, kernels


def graph(module, nodes, relation):
    """Equations 1 and 5 of DARER over every edge. `relation(i, j)` gives the kind of receiver and of neighbour."""
    relations, size = module.relations, module.relations.size
    outputs = {}
    for i in nodes:
        neighbours = defaultdict(list)
        for j in nodes:
            neighbours[relation(i, j)].append(nodes[j])
        outputs[i] = module.root(nodes[i])
        for (receiver, kind), members in neighbours.items():
            if relations.num_bases:
                matrix = sum(
                    a * basis for a, basis in zip(relations.coefficients[receiver, kind], relations.bases, strict=True)
                )
            else:
                matrix = relations.weight.split(size)[receiver].split(size, dim=1)[kind]
            outputs[i] = outputs[i] + sum(matrix @ member for member in members) / len(members)
    return outputs


def darer(model, turns):
    """Each task's logits at each step."""
    config, head, context = model.config, model.head, turn_vectors(model, turns)
    tasks, speakers, count = list(config.labels), [turn["speaker"] for turn in turns], len(turns)

    def speaker_relation(i, j):
        other = int(speakers[i] != speakers[j])
        return int(speakers[i] != speakers[0]), 2 * other + (j >= i) if config.temporal_speaker_graph else other

    def task_relation(receiver, neighbour):
        (a, i), (b, j) = receiver, neighbour
        return a, len(tasks) * ((j >= i) + (j > i)) + b if config.temporal_task_graph else b

    def classify(states):
        return {task: head.classifiers[task](states[a] + context) for a, task in enumerate(tasks)}

    if config.speaker_graph:
        context = torch.stack(list(graph(head.speaker_graph, dict(enumerate(context)), speaker_relation).values()))
    states = [bilstm(module, context) for module in head.initial_lstms]
    steps = [classify(states)]
    for _ in range(config.num_steps):
        nodes = {(a, i): states[a][i] for a in range(len(tasks)) for i in range(count)}
        for a, i in nodes if config.label_embeddings else ():
            for task in tasks:
                for k, probability in enumerate(steps[-1][task][i].softmax(0)):
                    nodes[a, i] = nodes[a, i] + probability * head.label_embeddings[task].weight[k]
        if config.task_graph:
            nodes = graph(head.task_graph, nodes, task_relation)
        states = [torch.stack([nodes[a, i] for i in range(count)]) for a in range(len(tasks))]
        if config.task_lstms:
            states = [bilstm(module, rows) for module, rows in zip(head.task_lstms, states, strict=True)]
        steps.append(classify(states))
    return steps
